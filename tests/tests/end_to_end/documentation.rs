//! The pages say what the program does: the generated ones are current, and what the others link
//! to or name exists.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::fixtures::*;

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(path).unwrap()
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    extensions.iter().any(|extension| path.extension().is_some_and(|it| it == *extension))
}

/// The manual, the skills, and the pages at the top.
fn pages() -> Vec<PathBuf> {
    let top = fs::read_dir(repository("")).unwrap().map(|entry| entry.unwrap().path());
    let below = ["docs", "skills"].into_iter().flat_map(|folder| files_under(repository(folder)));
    top.chain(below).filter(|path| has_extension(path, &["md"])).collect()
}

/// What runs in the product, which leaves out the crates' tests and the templates of measures.
fn product_code() -> Vec<PathBuf> {
    let crates = fs::read_dir(repository("crates")).unwrap().map(|entry| entry.unwrap().path());
    let folders = crates.flat_map(|folder| ["src", "hosts"].map(|part| folder.join(part)));
    folders.flat_map(files_under).filter(|path| has_extension(path, &["rs", "py", "rb"])).collect()
}

/// What `find` gives in the text of each file, with the file.
fn found_in(files: &[PathBuf], find: impl Fn(&str) -> Vec<&str>) -> BTreeSet<(String, PathBuf)> {
    let mut found = BTreeSet::new();
    for path in files {
        found.extend(find(&read(path)).into_iter().map(|it| (it.to_owned(), path.clone())));
    }
    found
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_ascii_alphanumeric() && it != '_')
}

/// What stands between each `start` and the next `end`.
fn between<'a>(text: &'a str, start: &str, end: char) -> Vec<&'a str> {
    text.split(start).skip(1).filter_map(|rest| rest.split(end).next()).collect()
}

#[test]
fn the_generated_references_are_current() {
    // The settings of whoever prints a page must not show in it.
    let site = Site::embedded().with("IDFKIT_MCP_PORT", 1).with("OSMCP_TOOLS", "core");
    for name in ["tools", "settings"] {
        let is_current = site.cli(&[name]).stdout == read(repository(&format!("docs/{name}.md")));
        assert!(is_current, "run: cargo run -- {name} > docs/{name}.md");
    }
}

#[test]
fn the_product_reads_no_variable_that_is_not_declared() {
    // Each file that may look at the environment itself, and what for.
    let allowed = [
        ("worker/src/command_line.rs", "env::var_os"), // the declared settings
        ("engines/src/lib.rs", r#"env::var_os("PATH")"#),
        ("jobs/src/blob/mod.rs", "env::vars_os()"), // AWS_*
        // These are set by the worker, for a program in its sandbox.
        ("worker/src/energyplus_entry.rs", "env::var(EXTENT)"),
        ("bem_host/bridge/process.py", r#""BEM_RUBY""#),
        // These set variables for a measure's tests.
        ("bem_host/measures/testing.py", "PREFIX"),
        ("ruby/bridge/tests.rb", "ENV['MT_COMPAT'] ="),
    ];
    let ways = [
        "env::var",
        "env::{",
        "os.environ",
        "getenv",
        "ENV[",
        "ENV.",
        "from_env",
        "from_default_env",
    ];
    let mut uses = found_in(&product_code(), |code| {
        code.lines().filter(|line| ways.iter().any(|way| line.contains(way))).collect()
    });
    for (file, words) in allowed {
        let before = uses.len();
        uses.retain(|(line, path)| !(path.ends_with(file) && line.contains(words)));
        assert!(uses.len() < before, "{file} no longer has {words}");
    }
    assert!(uses.is_empty(), "declare these as arguments with `env = …`: {uses:#?}");
}

#[test]
fn every_setting_that_is_named_exists() {
    fn variables(text: &str) -> Vec<&str> {
        let starts = ["OSMCP_", "OPENSTUDIO_MCP_", "IDFKIT_", "MCP_"];
        // One that ends with its separator stands for a family.
        let is_one =
            |word: &&str| starts.iter().any(|it| word.starts_with(it)) && !word.ends_with('_');
        words(text).filter(is_one).collect()
    }
    let page = read(repository("docs/settings.md"));
    let declared = variables(&page);
    let mut files = [pages(), product_code(), files_under(repository("deploy"))].concat();
    files.extend(["Dockerfile", "compose.yaml"].map(repository));
    // It names those of other servers.
    files.retain(|path| !path.ends_with("compatibility.md"));
    let mut named = found_in(&files, variables);
    named.retain(|(name, _)| !declared.contains(&name.as_str()));
    assert!(declared.len() > 60 && named.is_empty(), "{named:#?}");
}

/// A page's headings as GitHub makes anchors of them.
fn anchors(page: &str) -> Vec<String> {
    let (mut anchors, mut heading) = (Vec::new(), String::new());
    for event in Parser::new(page) {
        match event {
            Event::Start(Tag::Heading { .. }) => heading.clear(),
            Event::Text(text) | Event::Code(text) => heading += &text.to_lowercase(),
            Event::End(TagEnd::Heading(_)) => {
                heading.retain(|it| it.is_alphanumeric() || " -_".contains(it));
                anchors.push(heading.replace(' ', "-"));
            }
            _ => {}
        }
    }
    anchors
}

/// The relative links and pictures of a page.
fn links(page: &str) -> Vec<String> {
    let targets = Parser::new_ext(page, Options::ENABLE_TABLES).flat_map(|event| match event {
        Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
            vec![dest_url.to_string()]
        }
        Event::Html(html) | Event::InlineHtml(html) => {
            between(&html, "src=\"", '"').into_iter().map(Into::into).collect()
        }
        _ => Vec::new(),
    });
    targets.filter(|target| !target.contains("://")).collect()
}

#[test]
fn every_link_leads_somewhere_and_the_readme_to_every_page() {
    let (mut followed, mut broken) = (0, Vec::new());
    for page in pages() {
        for link in links(&read(&page)) {
            let (file, anchor) = link.split_once('#').unwrap_or((&link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_anchor = || anchors(&read(&target)).iter().any(|it| it == anchor);
            if !target.exists() || !(anchor.is_empty() || has_anchor()) {
                broken.push(format!("{}: {link}", page.display()));
            }
            followed += 1;
        }
    }
    assert!(followed > 200 && broken.is_empty(), "{followed}: {broken:#?}");

    let listed: Vec<_> =
        links(&read(repository("README.md"))).iter().map(|it| repository(it)).collect();
    let mut unlisted = pages();
    unlisted.retain(|page| page.starts_with(repository("docs")) && !listed.contains(page));
    assert!(unlisted.is_empty(), "the README does not list {unlisted:#?}");
}

#[test]
fn every_tool_that_a_page_names_exists() {
    let site = Site::embedded();
    let mut client = site.client();
    let tools = client.request("tools/list", json!({}))["tools"].take();
    let names = column(&tools, "name");
    let verbs: BTreeSet<_> = names.iter().map(|name| name.split('_').next().unwrap()).collect();
    let is_like_a_tool =
        |word: &&str| word.split_once('_').is_some_and(|(verb, _)| verbs.contains(verb));

    // Such a word may also be an argument, a measure, a key or a value of a reply, or a program.
    let listed = tools.to_string();
    let mut known: BTreeSet<_> = words(&listed).filter(is_like_a_tool).map(String::from).collect();
    let quoted = found_in(&product_code(), |code| code.split('"').filter(is_like_a_tool).collect());
    known.extend(quoted.into_iter().map(|(word, _)| word));
    let programs = fs::read_dir(repository("tests/src/bin")).unwrap().flatten();
    known.extend(programs.map(|it| it.path().file_stem().unwrap().to_str().unwrap().to_owned()));
    // A part of an OSW.
    known.insert("run_options".into());

    // The skills have a stricter test, and the other page names the tools of other servers.
    let mut manual = pages();
    manual.retain(|it| !it.starts_with(repository("skills")) && !it.ends_with("compatibility.md"));
    let mut named = found_in(&manual, |page| {
        let spans = page.lines().chain(page.split('`'));
        let first_words = spans.filter_map(|span| span.split([' ', '(']).next());
        first_words.filter(|it| words(it).count() == 1).filter(is_like_a_tool).collect()
    });
    assert!(named.len() > 200, "{}", named.len());
    named.retain(|(name, _)| !known.contains(name) && !name.ends_with('_'));
    assert!(named.is_empty(), "{named:#?}");

    let calls = found_in(&manual, |page| page.split("bem-mcp call ").skip(1).collect());
    assert!(calls.len() > 20);
    for (call, page) in calls {
        let name = words(&call).next().unwrap();
        let tool = list(&tools).iter().find(|tool| tool["name"] == name).expect(name);
        let arguments = call[name.len()..].strip_prefix(" '").and_then(|it| it.split('\'').next());
        let arguments: Value = serde_json::from_str(arguments.unwrap_or("{}")).expect(name);
        for key in arguments.as_object().unwrap().keys() {
            assert!(tool["inputSchema"]["properties"][key].is_object(), "{page:?}: {name} {key}");
        }
    }
}

#[test]
fn every_package_that_is_installed_is_credited() {
    let credits = read(repository("docs/credits.md"));
    let catalogue = read(repository("crates/engines/src/catalogue.rs"));
    let packages = between(&catalogue, "requirement: \"", '=');
    assert!(packages.len() >= 5);
    packages.iter().for_each(|name| assert_mentions(&credits, &[&format!("`{name}`")]));
}
