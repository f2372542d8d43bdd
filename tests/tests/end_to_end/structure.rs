//! The code has the shape that docs/architecture.md and CONTRIBUTING.md say.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use crate::fixtures::*;

struct Crate {
    /// That of its folder, as the manual calls it.
    name: String,
    folder: PathBuf,
    /// What its programs or its library are built with.
    needs: BTreeSet<String>,
    /// What only its tests or its build script are.
    also_needs: BTreeSet<String>,
}

static CRATES: LazyLock<Vec<Crate>> = LazyLock::new(|| {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["metadata", "--no-deps", "--format-version=1"]).current_dir(repository(""));
    let metadata: Value = serde_json::from_slice(&cargo.output().unwrap().stdout).unwrap();
    let read = |package: &Value| {
        let folder = Path::new(package["manifest_path"].as_str().unwrap()).parent().unwrap();
        let names = |is_normal: bool| {
            let all = list(&package["dependencies"]).iter();
            let own = all.filter(|it| it["kind"].is_null() == is_normal);
            own.map(|it| it["name"].as_str().unwrap().to_owned()).collect()
        };
        Crate {
            name: folder.file_name().unwrap().to_str().unwrap().into(),
            folder: folder.into(),
            needs: names(true),
            also_needs: names(false),
        }
    };
    list(&metadata["packages"]).iter().map(read).collect()
});

fn product() -> impl Iterator<Item = &'static Crate> {
    CRATES.iter().filter(|it| it.name != "tests")
}

fn read(path: &str) -> String {
    fs::read_to_string(repository(path)).unwrap()
}

/// Each Rust file below a folder, without its lines of comment.
fn code_under(folder: PathBuf) -> Vec<(PathBuf, String)> {
    let is_rust = |path: &PathBuf| path.extension().is_some_and(|it| it == "rs");
    let with_code = |path: PathBuf| {
        let text = fs::read_to_string(&path).unwrap();
        let lines = text.split_inclusive('\n');
        (path, lines.filter(|line| !line.trim_start().starts_with("//")).collect())
    };
    files_under(folder).into_iter().filter(is_rust).map(with_code).collect()
}

/// Whether a path in the code begins with this crate.
fn uses(code: &[(PathBuf, String)], package: &str) -> bool {
    let start = package.replace('-', "_") + "::";
    let is_in_path = |it: char| it.is_alphanumeric() || "_:".contains(it);
    let begins_one =
        |text: &str| text.match_indices(&start).any(|(at, _)| !text[..at].ends_with(is_in_path));
    code.iter().any(|(_, text)| begins_one(text))
}

#[test]
fn a_crate_uses_only_those_in_the_layers_below_it() {
    let page = read("docs/architecture.md");
    let picture = page.split_once("## Layers").unwrap().1.split("```").nth(1).unwrap();
    let mut depth = BTreeMap::new();
    for (row, line) in picture.lines().skip(1).enumerate() {
        depth.extend(line.split_whitespace().map(|name| (name, row)));
    }
    let names: BTreeSet<_> = product().map(|it| &*it.name).collect();
    assert_eq!(names, depth.keys().copied().collect());
    for Crate { name, needs, .. } in product() {
        assert!(page.contains(&format!("`{name}`")), "the table of crates lacks {name}");
        for used in needs.iter().filter_map(|it| it.strip_prefix("bem-")) {
            assert!(depth[used] > depth[&**name], "{name} uses {used}, which is not below it");
        }
    }
}

#[test]
fn the_building_crates_know_no_protocol_queue_or_file() {
    let only_in = [
        ("rmcp", "frontend"),
        ("reqwest", "frontend"),
        ("redis", "jobs"),
        ("object_store", "jobs"),
        ("libloading", "worker"),
        ("bem-jobs", "frontend worker"),
        ("bem-sandbox", "frontend worker"),
        ("bem-engines", "frontend worker"),
        ("tokio", "frontend jobs sandbox worker"),
    ];
    for (package, allowed) in only_in {
        let users = product().filter(|it| it.needs.contains(package)).map(|it| &*it.name);
        assert_eq!(users.collect::<BTreeSet<_>>(), allowed.split(' ').collect(), "{package}");
    }
    for name in ["jobs", "sandbox", "search"] {
        let own = product().find(|it| it.name == name).unwrap();
        assert!(!own.needs.iter().any(|it| it.starts_with("bem-")), "{name} knows buildings");
    }

    let page = read("docs/architecture.md");
    let rows = page.lines().filter(|row| row.contains("| does I/O"));
    let pure: Vec<_> = rows.map(|row| row.split('`').nth(1).unwrap()).collect();
    assert!(pure.len() >= 8, "{pure:?}");
    for name in pure {
        for (path, code) in code_under(repository(&format!("crates/{name}/src"))) {
            let ways = ["std::fs", " fs::", "std::net", "std::process", "std::env"];
            let way = ways.iter().find(|way| code.contains(**way));
            assert!(way.is_none(), "{} has {way:?}", path.display());
        }
    }
}

#[test]
fn in_the_frontend_nothing_reaches_back_to_a_way_in() {
    let outermost_first = ["main", "cli", "http", "mcp", "tools"];
    let source = repository("crates/frontend/src");
    for (path, code) in code_under(source.clone()) {
        let top = Path::new(path.strip_prefix(&source).unwrap().iter().next().unwrap());
        for outer in outermost_first.iter().take_while(|it| top.file_stem().unwrap() != **it) {
            let lists = code.split("crate::{").skip(1).filter_map(|rest| rest.split('}').next());
            let is_listed = lists.flat_map(|it| it.split(',')).any(|it| it.trim() == *outer);
            let is_named =
                [":", ";"].iter().any(|end| code.contains(&format!("crate::{outer}{end}")));
            assert!(!is_listed && !is_named, "{} uses {outer}", path.display());
        }
    }
}

#[test]
fn no_dependency_is_unused() {
    let mut unused = Vec::new();
    for own in CRATES.iter() {
        let (source, all) = (code_under(own.folder.join("src")), code_under(own.folder.clone()));
        let normal = own.needs.iter().filter(|it| !uses(&source, it));
        let others = own.also_needs.iter().filter(|it| !uses(&all, it));
        unused.extend(normal.chain(others).map(|it| format!("{}: {it}", own.name)));
    }
    let manifest = read("Cargo.toml");
    let table = manifest.split_once("[workspace.dependencies]").unwrap().1.split("\n[").next();
    let lines = table.unwrap().lines().filter(|line| !line.starts_with('#'));
    for (name, _) in lines.filter_map(|line| line.split_once(" = ")) {
        if !CRATES.iter().any(|it| it.needs.contains(name) || it.also_needs.contains(name)) {
            unused.push(format!("the workspace: {name}"));
        }
    }
    assert!(unused.is_empty(), "remove these, or move them to [dev-dependencies]: {unused:#?}");
}

/// The compiler does not mind one that is not, and no host would ever see it.
#[test]
fn every_tool_that_is_declared_is_registered() {
    let mut declared = 0;
    for (path, code) in product().flat_map(|it| code_under(it.folder.join("src"))) {
        for kind in ["Tool", "Edit", "Query"] {
            for rest in code.split(&format!("impl {kind} for ")).skip(1) {
                let name = rest.split(' ').next().unwrap();
                let line = format!("crate::register_{}!({name});", kind.to_lowercase());
                assert!(code.contains(&line), "{} lacks {line}", path.display());
                declared += 1;
            }
        }
    }
    assert!(declared > 150, "{declared}");
}

/// So they compile, and the suites that call every tool call them.
#[test]
fn the_contributors_examples_are_real_tools_word_for_word() {
    let page = read("CONTRIBUTING.md");
    let examples: Vec<_> = page.split("```rust\n// ").skip(1).collect();
    assert_eq!([examples.len(), page.matches("```rust").count()], [2, 2]);
    for example in examples {
        let (path, code) = example.split("```").next().unwrap().split_once('\n').unwrap();
        assert!(read(path).contains(code), "{path} no longer has:\n{code}");
    }
}
