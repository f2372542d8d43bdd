//! For the parsers that only a tool reaches.

use std::fs::{self, File};

use super::{MOST_GROWTH_KB, peak_kb};
use crate::fixtures::*;

const LONGEST_REFUSAL: usize = 10_000;

pub struct Target {
    /// None after it has died.
    client: Option<Client>,
    pub site: Site,
}

impl Target {
    pub fn new(site: Site) -> Self {
        Self { client: None, site }
    }

    pub fn client(&mut self) -> &mut Client {
        self.client.get_or_insert_with(|| {
            let mut command = self.site.command("bem-mcp");
            command.stderr(File::create(self.site.path("../server.log")).unwrap());
            Client::start(command)
        })
    }

    /// Whether the call succeeded.
    pub fn call(&mut self, tool: &str, arguments: Value) -> bool {
        self.client();
        let mut client = self.client.take().unwrap();
        let before = peak_kb(client.pid());
        let reply = client.call(tool, arguments);
        let log = fs::read_to_string(self.site.path("../server.log")).unwrap();
        if let Some((_, place)) = log.split_once("panicked") {
            panic!("{tool} panicked{}", place.lines().take(2).collect::<String>());
        }
        assert!(peak_kb(client.pid()) < before + MOST_GROWTH_KB, "{tool} took a gigabyte");
        self.client = Some(client);
        let (words, is_ok) = (reply.to_string(), reply["ok"] == true);
        assert!(is_ok || words.len() < LONGEST_REFUSAL, "{tool} refused at length");
        let crash =
            words.split_once("Traceback (most recent").map(|(_, it)| it.rsplit("File ").next());
        assert!(
            crash.is_none(),
            "{tool} crashed its host: {}",
            crash.flatten().unwrap_or_default()
        );
        is_ok
    }

    /// Whether any succeeded.
    pub fn call_each(&mut self, tools: &str, arguments: &Value) -> bool {
        tools.split_whitespace().filter(|tool| self.call(tool, arguments.clone())).count() > 0
    }
}
