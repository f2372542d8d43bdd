//! Resources, prompts, flags and environment variables.

use super::*;

#[test]
#[cfg_attr(not(corpus), ignore = "needs the corpus")]
fn resources_and_prompts() {
    let (mut stage, mut found) = (Stage::new(), Differences::default());
    stage.set(&stage.examples("migrate_model")[0]);
    let client = &mut stage.client;
    client.ok("migrate_model", json!({}));
    client.simulate(json!({ "epw_path": CHICAGO }));
    let mut listed = list(&client.request("resources/list", json!({}))["resources"]).to_vec();
    listed.extend_from_slice(list(
        &client.request("resources/templates/list", json!({}))["resourceTemplates"],
    ));
    let prompts = client.request("prompts/list", json!({}))["prompts"].take();

    for peer in [OPENSTUDIO, IDFKIT].map(interface) {
        for (uri, theirs) in members(&peer["resources"]) {
            let Some(ours) =
                listed.iter().find(|it| it["uri"] == *uri || it["uriTemplate"] == *uri)
            else {
                found.unless(false, uri, "is not listed");
                continue;
            };
            let has_its_name = theirs.get("name").is_none_or(|name| ours["name"] == *name);
            found.unless(has_its_name, format!("{uri} name"), ours);
            let filled = uri.replace("{object_type}", "Lights").replace("{name}", "Lamps");
            let read =
                client.request("resources/read", json!({ "uri": filled }))["contents"][0].take();
            found.unless(
                read["mimeType"] == theirs["mime"],
                format!("{uri} type"),
                &read["mimeType"],
            );
            let shape = theirs["response_as"].as_str().map(|tool| &peer["tools"][tool]["response"]);
            if let Some(shape) = shape.or(theirs.get("response")) {
                found.in_shape(
                    uri,
                    &serde_json::from_str(read["text"].as_str().unwrap()).unwrap(),
                    shape,
                );
            }
        }
        for (name, theirs) in members(&peer["prompts"]) {
            let ours = &list(&prompts).iter().find(|it| it["name"] == *name).unwrap()["arguments"];
            assert_eq!(
                members(theirs).map(|(key, _)| key).collect::<Vec<_>>(),
                column(ours, "name")
            );
            let text = client.request("prompts/get", json!({ "name": name }))["messages"][0]["content"]["text"].take();
            for (key, argument) in members(theirs) {
                let is_same =
                    text.as_str().unwrap().contains(&format!("- {key}: {}", argument["default"]));
                found.unless(is_same, format!("{name}.{key} default"), &text);
            }
        }
    }
    found.assert_only(&[
        ("ui://prefab/*", "`ui://bem/file-manager.html`"),
        ("baseline_comparison.climate_city default", "The model's own climate"),
        ("typical_building_from_standards.climate_zone default", "The model's own climate"),
        ("results_deep_dive.run_id default", "`results_deep_dive` defaults to the last run"),
    ]);
}

/// What the help says of a variable, if the program reads it. It names the one in use of two that
/// mean the same.
fn help_on(variable: &str) -> Option<String> {
    let help = Site::embedded().with(variable, 1).cli(&["--help"]).stdout;
    let mut parts = help.split("[env: ").filter_map(|part| part.strip_prefix(variable));
    let rest = parts.find(|rest| rest.starts_with(['=', ']']))?;
    Some(rest.split("\n      --").next().unwrap().into())
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs the corpus")]
fn settings() {
    let mut found = Differences::default();
    let page = fs::read_to_string(repository("docs/settings.md")).unwrap();
    let help = Site::embedded().cli(&["--help"]).stdout;
    for peer in [OPENSTUDIO, IDFKIT].map(interface) {
        for flag in list(&peer["server"]["flags"]) {
            assert_mentions(&help, &[&format!("  {}", flag.as_str().unwrap())]);
        }
        for (variable, theirs) in
            members(&peer["env"]).filter(|(_, it)| it["since"] != "beyond_146")
        {
            let Some(help) = help_on(variable) else {
                found.unless(false, variable, "is not read");
                continue;
            };
            if let Some(other) = theirs["overridden_by"].as_str() {
                found.unless(help_on(other).is_some(), other, "is not read");
            }
            let default = theirs["default"].get("http").unwrap_or(&theirs["default"]);
            let default = default.as_str().map_or(default.to_string(), Into::into);
            // A default that depends on another setting is on the page alone.
            let row = page.lines().find(|row| row.starts_with(&format!("| `{variable}`")));
            let is_same = match help.split_once("[default: ") {
                Some((_, ours)) => ours.starts_with(&format!("{default}]")),
                None => {
                    ["null", "{}", "0"].contains(&&*default)
                        || row.is_some_and(|row| {
                            row.replace('`', "").contains(&format!("| {default}"))
                        })
                }
            };
            found.unless(is_same, format!("{variable} default"), help);
            for value in items(&theirs["known"]).iter().map(|it| it.as_str().unwrap()) {
                let finished = Site::embedded().with(variable, value).cli(&["call", "list_skills"]);
                found.unless(finished.succeeded, format!("{variable}={value}"), finished.stderr);
            }
        }
    }
    found.assert_only(&[
        ("OSMCP_RUN_ROOT default", "Run root | `~/.local/share/bem-mcp/runs`, not `/runs`"),
        ("OSMCP_MAX_CONCURRENCY default", "`OSMCP_MAX_CONCURRENCY` | Follows cores"),
        ("OSMCP_SANDBOX_UID default", "`OSMCP_SANDBOX_UID` | The first of a range"),
        ("IDFKIT_MCP_HOST default", "`IDFKIT_MCP_HOST` defaults to"),
        ("IDFKIT_MCP_OUTPUT_DIRS default", "`IDFKIT_MCP_OUTPUT_DIRS` | Adds to"),
        ("OSCLI_*", "`OSCLI_*`"),
        ("OSMCP_CODE_MODE", "`OSMCP_CODE_MODE`"),
        ("OSMCP_MAX_SESSIONS", "`OSMCP_MAX_SESSIONS`"),
        ("OSMCP_SESSION_TTL", "`OSMCP_SESSION_TTL`"),
        ("MCP_RUNS_DIR", "`MCP_RUNS_DIR`"),
        ("OPENSTUDIO_MCP_MODE", "`OPENSTUDIO_MCP_MODE`"),
        ("IDFKIT_MCP_LOG_LEVEL", "`IDFKIT_MCP_LOG_LEVEL`"),
        ("IDFKIT_MCP_SIMULATION_DIR", "`IDFKIT_MCP_SIMULATION_DIR`"),
        ("IDFKIT_MCP_UPLOAD_DIR", "`IDFKIT_MCP_UPLOAD_DIR`"),
        ("IDFKIT_CACHE_DIR", "`IDFKIT_CACHE_DIR`"),
        ("XDG_CACHE_HOME", "`XDG_CACHE_HOME`"),
        ("IDFKIT_NO_WEATHER_UPDATE_CHECK", "`IDFKIT_NO_WEATHER_UPDATE_CHECK`"),
        ("IDFKIT_PREPROCESSOR_TIMEOUT", "`IDFKIT_PREPROCESSOR_TIMEOUT`"),
    ]);
}
