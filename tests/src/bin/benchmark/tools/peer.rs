//! idfkit-mcp, given the same calls on the same files.

use std::net::TcpListener;
use std::path::Path;

use bem_engines::{DEFAULT_ENERGYPLUS, ENERGYPLUS_IDD, ENERGYPLUS_LIBRARY, SDK};
use bem_tests::fixtures::{chicago, list};
use bem_tests::stage::Example;
use bem_tests::weather_site::chicago_archive;
use bem_tests::{Client, Site, engines, repository};
use serde_json::{Value, json};

use super::clock::{Clock, Timing, repeat};
use super::inputs::Inputs;
use super::waits_on_engine;
use crate::results::peer_reading;
use crate::start::{client_of, peer};

pub struct Peer {
    client: Client,
    /// A second process, whose last run is ours.
    reader: Option<(Client, Site)>,
    site: Site,
    tools: Value,
    /// The model that it has open, as it was loaded.
    open: Option<String>,
    is_processor: bool,
}

impl Peer {
    pub fn new(inputs: &Inputs, is_processor: bool) -> Self {
        let site = with_energyplus(offline(inputs.site()));
        inputs.write_files(&site);
        site.write("chicago.epw", chicago());
        inputs.models.iter().for_each(|(key, bytes)| _ = site.write(&format!("{key}.idf"), bytes));
        let mut client = client_of(&site, &peer());
        let tools = client.request("tools/list", json!({}))["tools"].take();
        Self { client, reader: None, site, tools, open: None, is_processor }
    }

    /// `outputs` is the folder of the run that the call names.
    pub fn time(&mut self, tool: &str, call: &Example, outputs: Option<&Path>) -> Timing {
        // Its file manager calls two tools that it does not list.
        let declared = list(&self.tools).iter().find(|it| it["name"] == tool);
        let declared = declared.cloned().unwrap_or_default();
        let mut arguments = call.arguments.clone();
        if let Some(known) = declared["inputSchema"]["properties"].as_object() {
            arguments.as_object_mut().unwrap().retain(|key, _| known.contains_key(key));
        }
        if let Some(outputs) = outputs {
            let (client, _) = self.reader.get_or_insert_with(|| {
                let site = offline(Site::embedded());
                (peer_reading(&site, outputs), site)
            });
            let clock = Clock { is_processor: self.is_processor, server: client.pid() };
            return repeat(false, || Ok(clock.call(client, tool, &arguments)?.1));
        }
        match tool {
            "download_weather_file" => self.fill_weather_cache(&arguments),
            "run_simulation" => arguments["weather_file"] = "chicago.epw".into(),
            _ => {}
        }
        let clock = Clock { is_processor: self.is_processor, server: self.client.pid() };
        repeat(waits_on_engine(tool, call), || {
            if self.open.as_ref() != Some(&call.model) {
                let file = json!({ "file_path": format!("{}.idf", call.model) });
                clock.call(&mut self.client, "load_model", &file)?;
            }
            let only_reads = declared["annotations"]["readOnlyHint"] == true;
            self.open = only_reads.then(|| call.model.clone());
            Ok(clock.call(&mut self.client, tool, &arguments)?.1)
        })
    }

    /// It cannot be pointed at a stand-in for the public site. Our later calls use our cache too.
    fn fill_weather_cache(&mut self, query: &Value) {
        let search = json!({ "name": "search_weather_stations", "arguments": query });
        let (found, bytes) = (self.client.request("tools/call", search), chicago_archive());
        for station in list(&found["structuredContent"]["stations"]) {
            let [wmo, url] = ["wmo", "url"].map(|key| station[key].as_str().unwrap());
            let name = url.rsplit('/').next().unwrap().trim_end_matches(".zip");
            self.site
                .write(&format!("../cache/idfkit/weather/files/{wmo}/{name}/{name}.zip"), &bytes);
        }
    }
}

/// Whatever it would fetch goes to a proxy that hangs up.
fn offline(site: Site) -> Site {
    let proxy = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", proxy.local_addr().unwrap());
    std::thread::spawn(move || proxy.incoming().for_each(drop));
    let site = site.with("IDFKIT_NO_WEATHER_UPDATE_CHECK", 1).with("no_proxy", "");
    site.with("http_proxy", &url).with("https_proxy", &url)
}

/// It runs a program, so it gets one that calls the same library as our worker does.
fn with_energyplus(site: Site) -> Site {
    let installed = |package| engines().installed(package).unwrap();
    let program = site.copy(&repository("tests/python/energyplus.py"), "../engine/energyplus");
    let library = installed(DEFAULT_ENERGYPLUS).join(ENERGYPLUS_LIBRARY);
    site.copy(&library, "../engine/libenergyplusapi.so");
    site.copy(&installed(&SDK).join(ENERGYPLUS_IDD), "../engine/Energy+.idd");
    let runs = site.path("../runs");
    site.with("ENERGYPLUS_DIR", program.with_file_name("").display())
        .with("IDFKIT_MCP_SIMULATION_DIR", runs.display())
}
