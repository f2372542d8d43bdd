//! The small input and the large one: what stands in for the stage's own models, runs and files.

use std::fs;

use bem_document::Format;
use bem_tests::fixtures::{BOX, and, box_osm, list, saved};
use bem_tests::samples::{gbxml, lighting_study, plan};
use bem_tests::stage::{Example, IDF, Stage};
use bem_tests::{PATIENCE, Site, example, repository};
use serde_json::{Value, json};

use crate::copies::{multiplied, parse, with_copies};

/// The small input's, and the large one's.
pub const SCALES: [usize; 2] = [1, 10];
/// The cottage and its copies alone, which can be simulated.
pub const COTTAGES: &str = "cottages_idf";
/// A small model has as many copies as make it this large.
const MODEL_BYTES: usize = 400_000;
const RUNS: usize = 100;
const MANUAL_SECTIONS: usize = 500;
const QUARTER_HOURS_A_YEAR: usize = 35_040;
const END_OF_2017_IN_CHICAGO: usize = 1_514_786_400;
/// The engine's examples whose design days are read, with 2 zones and 22.
const SIZED: [&str; 2] = ["FullServiceRestaurant", "LargeHotel"];

pub struct Inputs {
    pub scale: usize,
    /// By their keys in `calls.json`.
    pub models: Vec<(&'static str, Vec<u8>)>,
    files: Vec<(&'static str, Vec<u8>)>,
    zones: Value,
}

impl Inputs {
    /// `originals` is a stage that has been given nothing.
    pub fn new(originals: &mut Stage, scale: usize) -> Self {
        let enlarged = |bytes: &[u8], format| {
            multiplied(&parse(bytes.into(), format), scale * MODEL_BYTES.div_ceil(bytes.len()))
        };
        let mut models = Vec::from(
            ["office", "campus", "zoo"]
                .map(|key| (key, enlarged(originals.model(key), Format::Osm))),
        );
        let zones = parse(models[0].1.clone(), Format::Osm);
        let zones = zones.of_type("OS:ThermalZone").map(|zone| zone.name()).collect();

        let cottage = parse(originals.model(IDF).into(), Format::Idf);
        let cottages = multiplied(&cottage, scale);
        let mall = fs::read(example("model/RefBldgStripMallNew2004_Chicago.idf")).unwrap();
        let with_malls = with_copies(cottage, &parse(mall, Format::Idf), scale);
        let boxes = multiplied(&parse(BOX.into(), Format::Idf), 100 * scale);
        let old = String::from_utf8(boxes).unwrap().replace("Version, 25.2;", "Version, 25.1;");
        originals
            .client
            .ok("create_bar_building", and(bar(scale), json!({ "climate_zone": "5A" })));
        models.extend([
            ("bar", saved(&originals.site, &mut originals.client, "bar.osm")),
            (IDF, with_malls.clone()),
            (COTTAGES, cottages.clone()),
            ("old_idf", old.into()),
        ]);

        let files = vec![
            ("box.osm", multiplied(&parse(box_osm().into(), Format::Osm), 10 * scale)),
            ("office.osm", models[0].1.clone()),
            ("cottage.idf", cottages),
            ("malls.idf", with_malls),
            ("readings.csv", readings(scale).into()),
            ("plan.json", storeys(scale).to_string().into()),
            ("plan.xml", rooms(10 * scale).into()),
            ("manuals/v25.2/search.json", manual(scale).to_string().into()),
        ];
        Self { scale, models, files, zones }
    }

    /// For either server.
    pub fn site(&self) -> Site {
        let site = Site::embedded();
        let manuals = site.path("manuals");
        site.with("IDFKIT_DOCS_DIR", manuals.display())
    }

    pub fn write_files(&self, site: &Site) {
        self.files.iter().for_each(|(name, bytes)| _ = site.write(name, bytes));
    }

    /// `runs` is the folder in which the client's runs are kept.
    pub fn stage(&self, site: Site, runs: &str) -> Stage {
        let mut stage = Stage::on(site);
        self.write_files(&stage.site);
        self.models.iter().for_each(|(key, bytes)| stage.give_model(key, bytes.clone()));
        let record = fs::read(repository("tests/data/run_record_1.json")).unwrap();
        for number in 0..RUNS * self.scale {
            stage.site.write(&format!("{runs}/{number:032x}/run_record.json"), &record);
        }
        stage
    }

    pub fn study(&self, site: &Site) -> Value {
        lighting_study(site, &Vec::from_iter(1..=2 * self.scale))
    }

    /// Makes the run or the study that a call needs at this scale, unless the stage has it.
    pub fn prepare(&self, stage: &mut Stage, call: &Example) {
        let needs = |key: &str, name: &str| call.arguments[key] == name && !stage.has(name);
        if needs("study_id", "$study") {
            let study = and(self.study(&stage.site), json!({ "wait_seconds": PATIENCE.as_secs() }));
            let id = stage.client.ok("run_study", study)["study_id"].take();
            stage.give("$study", id);
        } else if needs("run_id", "$sizing") {
            let name = SIZED[usize::from(self.scale > 1)];
            let model = example(&format!("model/RefBldg{name}New2004_Chicago.idf"));
            let mut run = stage.client.simulate(json!({ "model_path": model, "design_day": true }));
            stage.give("$sizing", run["run_id"].take());
        }
    }

    /// Widens a call whose size is in its arguments, or that would not read the scaled input.
    pub fn scaled(&self, tool: &str, mut call: Example) -> Example {
        let scale = self.scale;
        let spare = |number| json!({ "object_type": "Zone", "name": format!("Attic {number}") });
        let other = match tool {
            "add_baseline_system" | "add_doas_system" | "add_vrf_system" | "add_radiant_system" => {
                json!({ "thermal_zone_names": self.zones })
            }
            "batch_add_objects" => {
                json!({ "objects": (0..20 * scale).map(spare).collect::<Value>() })
            }
            "create_bar_building" | "create_new_building" => bar(scale),
            "create_baseline_osm" => json!({ "num_floors": 4 * scale }),
            "detect_anomalies" => {
                json!({ "building_id": "$building", "target_date": "2017-12-05" })
            }
            "diff_models" => json!({ "old": "office.osm" }),
            "get_doc_section" => json!({ "location": "manual/#7", "version": "25.2" }),
            "search_docs" => json!({ "version": "25.2" }),
            "get_energy_summary" => {
                json!({ "building_id": "$building", "start": null, "end": null })
            }
            "get_run_status" => json!({ "run_id": "$year" }),
            "inspect_osm_summary" | "load_osm_model" => json!({ "osm_path": "office.osm" }),
            "load_model" => json!({ "file_path": "malls.idf" }),
            "run_study" => json!({ "samples": 100 * scale }),
            _ => json!({}),
        };
        call.arguments = and(call.arguments, other);
        call
    }
}

fn bar(scale: usize) -> Value {
    let storeys = 3 * scale;
    json!({ "num_stories_above_grade": storeys, "total_bldg_floor_area": 15_000 * storeys, "story_multiplier": "None" })
}

/// Quarter hours, up to the end of the year that is simulated.
fn readings(years: usize) -> String {
    let row = |ago: usize| {
        format!(
            "{},{}\n",
            END_OF_2017_IN_CHICAGO - 900 * ago,
            (1000 + ago * 7919 % 997) as f64 / 1e3
        )
    };
    let rows: String = (1..=years * QUARTER_HOURS_A_YEAR).rev().map(row).collect();
    format!("time,main kWh\n{rows}")
}

/// The floor plan with its storey this many times.
fn storeys(count: usize) -> Value {
    fn rename(value: &mut Value, key: &str, copy: usize) {
        match value {
            Value::Object(own) => own.iter_mut().for_each(|(key, it)| rename(it, key, copy)),
            Value::Array(own) => own.iter_mut().for_each(|it| rename(it, key, copy)),
            Value::String(text)
                if ["id", "name", "face_id", "edge_id", "edge_ids", "vertex_ids"]
                    .contains(&key) =>
            {
                *text = format!("{text}-{copy}")
            }
            _ => {}
        }
    }
    let mut plan = plan();
    let storey = |copy| {
        let mut storey = list(&plan["stories"])[0].clone();
        rename(&mut storey, "", copy);
        storey
    };
    plan["stories"] = (0..count).map(storey).collect();
    plan
}

/// The gbXML file with its room this many times, side by side.
fn rooms(count: usize) -> String {
    let whole = gbxml("Meters", 1.0);
    let (start, rest) = whole.split_at(whole.find("<Space ").unwrap());
    let (space, rest) = rest.split_once("</Building>").unwrap();
    let (surfaces, end) = rest.split_once("</Campus>").unwrap();
    let copy = |text: &str, number: usize| {
        let own = |text: String, key| text.replace(key, &format!("{key}r{number}"));
        // Each x is one digit, so digits before it move the room east.
        let text = text.replace("Point><Coordinate>", &format!("Point><Coordinate>{number}"));
        [" id=\"", "spaceIdRef=\"", "<Name>"].into_iter().fold(text, own)
    };
    let [spaces, surfaces] =
        [space, surfaces].map(|text| (0..count).map(|it| copy(text, it)).collect::<String>());
    format!("{start}{spaces}</Building>{surfaces}</Campus>{end}")
}

/// A search index in the form of the manuals'.
fn manual(scale: usize) -> Value {
    const WORDS: [&str; 13] = [
        "zone", "air", "coil", "lighting", "heat", "flow", "the", "of", "is", "surface", "field",
        "loop", "rate",
    ];
    let section = |number: usize| {
        let word = |at: usize| match (at * at + number * at / 7) % 40 {
            common @ ..13 => WORDS[common].into(),
            rare => format!("term{}", (rare * number + at) % 3000),
        };
        let words = |count| (0..count).map(word).collect::<Vec<String>>().join(" ");
        json!({
            "location": format!("manual/#{number}"), "title": words(3), "text": format!("<p>{}</p>", words(120)),
            "path": ["Manual"], "tags": ["Manual"],
        })
    };
    json!({ "config": { "separator": "[\\s]+" }, "items": (0..MANUAL_SECTIONS * scale).map(section).collect::<Value>() })
}
