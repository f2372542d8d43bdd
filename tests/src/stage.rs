//! A valid call of every tool, for the tests that vary its arguments and for the benchmark.
//!
//! `data/calls.json` has a part for each model. Its `samples` give required arguments by their
//! names, and its `calls` give tools that need more, or another model than the office. So most new
//! tools need no entry. A value such as `$year` is made when it is needed, by `Stage::made`.

use std::collections::HashMap;
use std::fs::{self, File};

use serde_json::{Map, Value, json};

use crate::fixtures::*;
use crate::samples::{campus, cottage, doe_office, gbxml, lighting_study, plan, zoo};
use crate::weather_site::{chicago_archive, downloading};
use crate::{CHICAGO, Client, PATIENCE, Site, repository, retrofits};

const OFFICE: &str = "office";
pub const IDF: &str = "idf";
const OUTPUTS: &str = "Schedule:Constant, Spare, , 1;
    Output:Meter, Electricity:Facility, Timestep;
    Output:Meter, Electricity:Facility, Daily;
    Output:Meter, Electricity:Facility, Monthly;
    Output:Meter, Electricity:Facility, RunPeriod;
    Output:Meter, Electricity:Facility, Annual;";

#[derive(Clone, Debug)]
pub struct Example {
    /// Its key in the table.
    pub model: String,
    pub arguments: Value,
    /// Whether it reads the last run, which must then be the year's.
    pub reads_last_run: bool,
}

/// One server with files to work on, and a current model that can be put back as it was.
pub struct Stage {
    pub client: Client,
    pub site: Site,
    /// As `tools/list` gives them.
    pub tools: Vec<Value>,
    table: Value,
    models: HashMap<String, Vec<u8>>,
    made: HashMap<String, Value>,
    current: String,
    standing: Standing,
}

/// The current model's handle, file and revision.
type Standing = [Value; 3];

/// What `$building` is registered with.
pub fn shop() -> Value {
    json!({ "building_id": "shop", "timezone": "America/Chicago", "meters": [{ "circuit": "main" }] })
}

fn file_of(model: &str) -> String {
    format!("stage_{model}.{}", if model.ends_with(IDF) { "idf" } else { "osm" })
}

impl Stage {
    #[expect(clippy::new_without_default, reason = "it starts a server")]
    pub fn new() -> Self {
        Self::on(Site::embedded())
    }

    pub fn on(site: Site) -> Self {
        let (site, _) = downloading(site, vec![(200, chicago_archive())]);
        let hours = (0..48).map(|hour| format!("{},1\n", 1_483_250_400 + 3600 * hour));
        site.write("readings.csv", format!("time,main kWh\n{}", hours.collect::<String>()));
        site.write("lighting.csv", hourly("1"));
        site.write("box.osm", box_osm());
        site.write("flow.osw", json!({ "seed_file": "box.osm", "steps": [] }).to_string());
        site.write("plan.json", plan().to_string());
        site.write("plan.xml", gbxml("Meters", 1.0));
        let cottage = cottage().replace("Timestep, 4;", "Timestep, 1;");
        site.write("cottage.idf", cottage.replace("No, No, Yes;", "No, Yes, Yes;") + OUTPUTS);

        let mut command = site.command("bem-mcp");
        command.stderr(File::create(site.path("../server.log")).unwrap());
        let mut client = Client::start(command);
        let tools = list(&client.request("tools/list", json!({}))["tools"]).to_vec();
        let table = fs::read(repository("tests/data/calls.json")).unwrap();
        Self {
            client,
            site,
            tools,
            table: serde_json::from_slice(&table).unwrap(),
            models: HashMap::new(),
            made: HashMap::new(),
            current: String::new(),
            standing: Default::default(),
        }
    }

    /// The bytes of one of the table's models, which becomes the current one.
    pub fn model(&mut self, model: &str) -> &[u8] {
        self.current = model.into();
        self.load();
        &self.models[model]
    }

    /// Puts these bytes in place of one of the table's models, or beside them.
    pub fn give_model(&mut self, model: &str, bytes: Vec<u8>) {
        self.models.insert(model.into(), bytes);
        self.current.clear();
    }

    /// Puts this in place of a value such as `$study`.
    pub fn give(&mut self, name: &str, value: Value) {
        self.made.insert(name.into(), value);
    }

    pub fn has(&self, name: &str) -> bool {
        self.made.contains_key(name)
    }

    pub fn tool(&self, name: &str) -> Option<&Value> {
        self.tools.iter().find(|tool| tool["name"] == name)
    }

    /// A tool's calls in the table, or else the one that the office's samples make.
    pub fn examples(&self, tool: &str) -> Vec<Example> {
        let mut examples = Vec::new();
        for (model, part) in self.table.as_object().unwrap() {
            let is_for_it =
                |call: &&Value| call[0].as_str().unwrap().split(' ').any(|name| name == tool);
            let calls = list(&part["calls"]).iter().filter(is_for_it);
            examples.extend(calls.map(|call| self.example(tool, model, &call[1])));
        }
        if examples.is_empty() {
            examples.push(self.in_office(tool));
        }
        examples
    }

    pub fn in_office(&self, tool: &str) -> Example {
        self.example(tool, OFFICE, &json!({}))
    }

    /// The same call with the IDF's names, for the tools that take either kind of model.
    pub fn on_idf(&self, tool: &str, example: &Example) -> Example {
        let mut own = example.arguments.clone();
        for (name, value) in own.as_object_mut().unwrap() {
            *value = self.table[IDF]["samples"].get(name).unwrap_or(value).clone();
        }
        self.example(tool, IDF, &own)
    }

    /// With those of `own` that the tool takes, and a sample for what else it requires.
    fn example(&self, tool: &str, model: &str, own: &Value) -> Example {
        let schema = &self.tool(tool).unwrap()["inputSchema"];
        let required = schema["required"].as_array().cloned().unwrap_or_default();
        let value = |name: &String| {
            let sample = self.table[model]["samples"].get(name);
            let sample = sample.filter(|_| required.contains(&json!(name)));
            Some((name.clone(), own.get(name).or(sample)?.clone()))
        };
        let arguments: Map<_, _> =
            schema["properties"].as_object().unwrap().keys().filter_map(value).collect();
        Example { model: model.into(), arguments: arguments.into(), reads_last_run: false }
    }

    /// Makes the example's model the current one, and gives arguments that can be sent.
    pub fn set(&mut self, example: &Example) -> Value {
        if self.current != example.model {
            self.current.clone_from(&example.model);
            self.load();
        }
        if example.reads_last_run {
            self.made("$spare_run");
        }
        let mut arguments = example.arguments.clone();
        for value in arguments.as_object_mut().unwrap().values_mut() {
            if let Some(name) = value.as_str().filter(|text| text.starts_with('$')) {
                *value = self.made(name);
            }
        }
        arguments
    }

    /// Whether the current model is another, or at another revision, than it was set to.
    pub fn has_changed(&mut self) -> bool {
        self.look() != self.standing
    }

    pub fn bytes(&mut self) -> Vec<u8> {
        saved(&self.site, &mut self.client, &file_of(&self.current))
    }

    /// Whether it is still as it was loaded, by its revision and by its bytes.
    pub fn is_untouched(&mut self) -> bool {
        let is_untouched = !self.has_changed() && self.bytes() == self.models[&self.current];
        self.standing = self.look();
        is_untouched
    }

    /// Ends what a call with this reply has started, and takes back what it did to the model.
    pub fn clear_after(&mut self, reply: &Value) {
        for (key, cancel) in [("run_id", "cancel_run"), ("study_id", "cancel_study")] {
            if reply[key].is_string() && !self.made.values().any(|own| *own == reply[key]) {
                self.client.call(cancel, json!({ key: reply[key] }));
            }
        }
        let now = self.look();
        // Undoing is quicker, but it lays out anew an IDF's object whose type was changed.
        if now[..2] != self.standing[..2] || (now != self.standing && self.current == IDF) {
            self.load();
        } else if now != self.standing {
            self.client.ok("undo_change", json!({ "to_revision": 0 }));
            self.standing = self.look();
        }
    }

    fn look(&mut self) -> Standing {
        let mut status = self.client.ok("get_current_model_status", json!({}));
        ["model", "file_path", "revision"].map(|key| status[key].take())
    }

    pub fn load(&mut self) {
        let file = file_of(&self.current);
        self.client.call("clear_session", json!({ "delete": true }));
        if !self.models.contains_key(&self.current) {
            self.build();
            self.models.insert(self.current.clone(), saved(&self.site, &mut self.client, &file));
        }
        self.site.write(&file, &self.models[&self.current]);
        self.client.ok("load_model", json!({ "file_path": file }));
        self.standing = self.look();
    }

    fn build(&mut self) {
        let Self { client, site, current, .. } = self;
        let mut open = |contents: &[u8]| {
            client.ok("load_model", json!({ "file_path": site.write(&file_of(current), contents) }))
        };
        match current.as_str() {
            OFFICE => {
                client.ok("create_example_osm", json!({}));
                client.ok("change_building_location", json!({ "weather_file": CHICAGO }));
                retrofits::prepare(client, true);
            }
            "bar" => _ = client.ok("create_bar_building", json!({})),
            "campus" => {
                open(campus().as_bytes());
                client.ok("create_plant_loop", json!({ "name": "Spare", "loop_type": "Heating" }));
            }
            "zoo" => {
                open(zoo().as_bytes());
                let properties = json!({ "dedicated_outdoor_air_low_setpoint_temp": 14, "dedicated_outdoor_air_high_setpoint_temp": 19 });
                let zone = json!({ "zone_names": "Shop", "properties": properties });
                client.ok("set_sizing_zone_properties", zone);
            }
            IDF => _ = open(&fs::read(site.path("cottage.idf")).unwrap()),
            "old_idf" => _ = open(box_with("25.2;", "25.1;").as_bytes()),
            other => panic!("calls.json has the unknown model {other}"),
        }
    }

    /// What a tool can use up is made anew each time.
    fn made(&mut self, name: &str) -> Value {
        let Self { client, site, made, .. } = self;
        let cottage = json!({ "model_path": "cottage.idf", "epw_path": CHICAGO });
        let value = match (name, made.get(name)) {
            ("$measure" | "$study" | "$year" | "$sizing", Some(value)) => value.clone(),
            ("$weather", _) => CHICAGO.into(),
            ("$model", _) => self.standing[0].clone(),
            ("$year" | "$spare_run", _) => client.simulate(cottage)["run_id"].take(),
            ("$osm_run", _) => client
                .simulate(json!({ "osm_path": "box.osm", "epw_path": CHICAGO }))["run_id"]
                .take(),
            ("$sizing", _) => client.simulate(doe_office(site, ""))["run_id"].take(),
            ("$slow_run", _) => {
                let slow = model(site, "slow.idf", slow_box());
                return client.ok("run_simulation", slow)["run_id"].take();
            }
            ("$measure", _) => {
                let measure = json!({ "name": "nothing", "description": "Does nothing.", "run_body": "pass", "language": "Python" });
                client.ok("create_measure", measure);
                "nothing".into()
            }
            ("$study", _) => {
                let wait = json!({ "wait_seconds": PATIENCE.as_secs() });
                client.ok("run_study", and(lighting_study(site, &[4, 8]), wait))["study_id"].take()
            }
            ("$upload", _) => {
                client.ok("store_files", json!({ "files": [{ "name": "a.txt", "data": "YQ==" }] }));
                "a.txt".into()
            }
            ("$building", _) => {
                client.ok("register_building", shop());
                client.call(
                    "import_readings",
                    json!({ "csv_path": "readings.csv", "building_id": "shop" }),
                );
                "shop".into()
            }
            _ => panic!("calls.json has the unknown value {name}"),
        };
        made.insert(name.into(), value.clone());
        value
    }
}
