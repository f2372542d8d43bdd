//! Finding and installing engines.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::process::Stdio;

use bem_document::{ObjectType, Schema, Version, text};
use bem_engines::{DEFAULT_ENERGYPLUS, ENERGYPLUS_IDD, ENERGYPLUS_LIBRARY, OSM_IDD, SCHEMAS, SDK};
use bem_simulation::{FILE_FIELDS, osm_outline};
use nix::sys::signal::killpg;
use nix::unistd::Pid;

use crate::fixtures::*;

fn with_no_engines() -> Site {
    let site = Site::embedded();
    let folder = site.path("../engines");
    site.with("OSMCP_ENGINES_DIR", folder.display())
}

fn installed(site: &Site, part: &str) -> Vec<std::path::PathBuf> {
    let entries = fs::read_dir(site.path("../engines/v2")).into_iter().flatten().flatten();
    entries
        .map(|entry| entry.path())
        .filter(|path| path.is_dir() && path.to_str().unwrap().contains(part))
        .collect()
}

#[test]
fn interrupted_concurrent_and_damaged_installs_leave_nothing_broken() {
    let site = with_no_engines();
    let setup = || {
        site.command("bem-mcp")
            .arg("setup")
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()
            .unwrap()
    };
    let interrupted = Process(setup());
    let is_unpacking = |partial: &std::path::PathBuf| partial.join("target/openstudio").exists();
    eventually("unpacking", || {
        installed(&site, ".partial-").iter().any(is_unpacking).then_some(())
    });
    killpg(Pid::from_raw(interrupted.0.id() as i32), Signal::SIGKILL).unwrap();
    drop(interrupted);
    assert!(installed(&site, "/openstudio-").is_empty());

    // Two set-ups race with a run that installs what it needs by itself.
    let mut racing = [Process(setup()), Process(setup())];
    site.write("lighting.csv", hourly("1"));
    let mut client = site.client();
    site.write("w.epw", chicago());
    let arguments = json!({ "model_path": site.write("box.osm", box_osm()), "epw_path": "w.epw", "cache": false });
    client.simulate(arguments.clone());
    assert!(racing.iter_mut().all(|setup| setup.0.wait().unwrap().success()));
    assert_eq!((installed(&site, ".partial-").len(), installed(&site, "").len()), (0, 6));
    // The SDK's wheel has none.
    for package in ["/pyenergyplus-", "/idfkit-", "/building-energy-", "/plotly-"] {
        let files = files_under(installed(&site, package).remove(0));
        let mut names = files.iter().map(|path| path.file_stem().unwrap());
        assert!(names.any(|name| name == "LICENSE"), "{package} lost its licence");
    }

    fs::write(installed(&site, "pyenergyplus")[0].join(ENERGYPLUS_LIBRARY), "cut short").unwrap();
    let run = client.simulate(arguments);
    assert_eq!(lighting(&mut client, &run), LIGHTING_GJ);
}

#[test]
fn a_wheel_with_another_hash_is_not_installed() {
    let site = with_no_engines();
    let mirror =
        site.write("../mirror/idfkit-1.1.1-py3-none-any.whl", "something else").with_file_name("");
    let site = site.with("PIP_NO_INDEX", 1).with("PIP_FIND_LINKS", mirror.display());
    let refusal = site.client().refused(
        "run_simulation",
        json!({ "model_path": site.write("box.idf", BOX), "design_day": true }),
    );
    assert_mentions(refusal, &["could not be installed", "bem-mcp setup", "Expected sha256"]);
    assert!(!site.cli(&["setup"]).succeeded);
    assert!(installed(&site, "").is_empty());
}

#[test]
fn another_version_runs_its_own_models_once_it_is_set_up() {
    let site = with_no_engines();
    let mut client = site.client();
    site.write("w.epw", chicago());
    let arguments = json!({ "model_path": site.write("box.idf", box_with("25.2", "23.2")), "epw_path": "w.epw" });
    assert_mentions(&client.simulate(arguments.clone())["notes"], &["23.2", "migrated to 25.2"]);
    assert_mentions(
        site.cli(&["setup", "--energyplus", "9.4"]).stderr,
        &["25.2.0", "ENERGYPLUS_DIR"],
    );
    assert!(site.cli(&["setup", "--energyplus", "23.2"]).succeeded);
    let run = client.simulate(arguments);
    assert_mentions(&client.about("get_run_logs", &run)["text"], &["Version 23.2.0"]);
    assert_eq!(
        (&run["provenance"]["energyplus"], lighting(&mut client, &run)),
        (&json!("23.2.0"), LIGHTING_GJ)
    );
}

#[test]
fn the_users_own_energyplus_comes_first_and_has_its_own_cache() {
    let site = Site::embedded();
    let on_the_wheel = site.client().simulate(model(&site, "box.idf", BOX));
    site.copy(&repository("tests/python/energyplus.py"), "../own/energyplus");
    site.copy(
        &engines().installed(DEFAULT_ENERGYPLUS).unwrap().join(ENERGYPLUS_LIBRARY),
        "../own/libenergyplusapi.so",
    );
    let own = site
        .copy(&engines().installed(&SDK).unwrap().join(ENERGYPLUS_IDD), "../own/Energy+.idd")
        .with_file_name("");

    let site = site.with("PATH", format!("{}:{}", own.display(), std::env::var("PATH").unwrap()));
    let mut client = site.client();
    let run = client.simulate(model(&site, "box.idf", BOX));
    assert_eq!((&run["cached"], &run["results"]), (&json!(false), &on_the_wheel["results"]));
    assert_mentions(&client.about("get_run_logs", &run)["text"], &["The user's own EnergyPlus"]);
}

#[test]
fn a_python_in_a_private_folder_can_host_the_sdk() {
    let site = Site::embedded();
    let python = engines().python().unwrap().clone();
    let [program, libraries] = python.paths();
    let library = format!("python{}", python.version.rsplit_once('.').unwrap().0);
    let private = site.copy(program, "../home/bin/python3");
    site.copy(&libraries.join(&library), &format!("../home/lib/{library}"));
    fs::set_permissions(site.path("../home"), Permissions::from_mode(0o700)).unwrap();
    for package in [DEFAULT_ENERGYPLUS, &SDK, &SCHEMAS] {
        let folder = engines().installed(package).unwrap();
        site.copy(&folder, &format!("../engines/v2/{}", folder.file_name().unwrap().display()));
    }
    let folder = site.path("../engines");
    let site =
        site.with("OSMCP_PYTHON", private.display()).with("OSMCP_ENGINES_DIR", folder.display());
    site.write("lighting.csv", hourly("1"));
    site.client()
        .simulate(json!({ "model_path": site.write("box.osm", box_osm()), "epw_path": CHICAGO }));
    // Only root's jobs run as another user, who needs a copy.
    assert_eq!(installed(&site, "/python-").len(), usize::from(site.uid() == 0));
}

fn osm_schema() -> Schema {
    Schema::from_idd(&text(&fs::read(engines().installed(&SDK).unwrap().join(OSM_IDD)).unwrap()))
        .unwrap()
}

/// A field that staging did not know could not be confined, or would be missing in the sandbox.
#[test]
fn staging_knows_every_field_that_names_a_file() {
    let engines = engines();
    let releases = (8..=26).flat_map(|major| (0..=9).map(move |minor| Version::new(major, minor)));
    let mut schemas: Vec<_> =
        releases.filter_map(|release| engines.schema(release, &|_| {}).ok()).collect();
    assert!(schemas.len() >= 18);
    schemas.push(osm_schema().into());
    let fields = |kind: &ObjectType| {
        kind.fields
            .iter()
            .chain(&kind.group)
            .map(|field| (kind.name.clone(), field.key.clone()))
            .collect::<Vec<_>>()
    };
    let mut named: Vec<_> =
        schemas.iter().flat_map(|schema| schema.types().flat_map(fields)).collect();
    named.retain(|(_, key)| key.contains("file_name") || key.contains("filename") || key == "url");
    named.sort();
    named.dedup();
    named.retain(|(kind, key)| !FILE_FIELDS.contains(&(kind, key)));
    let opens_no_file = |kind: &str| {
        // These point at an object that names the file.
        let indirect =
            ["OS:Chiller:Electric:ASHRAE205", "OS:PythonPlugin:Instance", "OS:Schedule:File"];
        // The weather is staged by itself, and the last two are never read.
        let others =
            ["OS:WeatherFile", "OS:Table:MultiVariableLookup", "Parametric:FileNameSuffix"];
        indirect.contains(&kind)
            || kind.starts_with("OS:ExternalInterface:FunctionalMockupUnitImport:")
            || others.contains(&kind)
    };
    named.retain(|(kind, _)| !opens_no_file(kind));
    assert_eq!(named, []);
}

#[test]
fn the_osm_outline_agrees_with_the_sdk() {
    let (outline, schema) = (osm_outline(), osm_schema());
    let mut checked = 0;
    for kind in outline.types() {
        for (position, field) in
            kind.fields.iter().enumerate().filter(|(_, field)| field.label.len() > 2)
        {
            assert_eq!(
                schema.get(&kind.name).unwrap().fields[position].key,
                field.key,
                "{}",
                kind.name
            );
            checked += 1;
        }
    }
    assert!(checked >= 10);
}
