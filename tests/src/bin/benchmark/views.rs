//! Pages and pictures: of a hospital and its run, and of a tower at two heights.

use bem_tests::{CHICAGO, Client, Site, example};
use serde_json::{Value, json};

use crate::{Report, median, milliseconds, resident_megabytes};

const OF_A_MODEL: [&str; 3] = ["view_model", "view_hvac", "view_schedules"];

fn usual_seconds(client: &mut Client, tool: &str, arguments: &Value) -> f64 {
    median((0..5).map(|_| {
        let call = json!({ "name": tool, "arguments": arguments });
        let (result, seconds) = client.timed_request("tools/call", call);
        assert_ne!(result["isError"], true, "{tool}: {result}");
        seconds
    }))
}

pub fn measure(report: &mut Report) {
    let site = Site::embedded();
    let mut client = site.client();
    let temperature = "Zone Mean Air Temperature";
    client.ok(
        "load_model",
        json!({ "file_path": example("model/RefBldgHospitalNew2004_Chicago.idf") }),
    );
    client.ok(
        "add_output_variable",
        json!({ "variable_name": temperature, "reporting_frequency": "Hourly" }),
    );
    client.simulate(json!({ "epw_path": CHICAGO, "annual": true }));
    let series = json!({ "variable_name": temperature, "key_value": "KITCHEN_FLR_5" });
    let of_a_run = ["view_simulation_data", "generate_results_report"];
    let calls = OF_A_MODEL.into_iter().chain(of_a_run).map(|tool| (tool, json!({})));
    for (tool, arguments) in calls.chain([("plot_results", series)]) {
        let seconds = usual_seconds(&mut client, tool, &arguments);
        report.figure(&format!("{tool}, hospital"), milliseconds(seconds));
    }
    report.figure("memory after those", format!("{:.0} MB", resident_megabytes(client.pid())));

    let [low, tall] = [10, 100].map(|storeys| {
        let tower = json!({ "num_floors": storeys, "wwr": 0.4, "ashrae_sys_num": "07" });
        client.ok("create_baseline_osm", tower);
        OF_A_MODEL.map(|tool| usual_seconds(&mut client, tool, &json!({})))
    });
    for ((tool, low), tall) in OF_A_MODEL.into_iter().zip(low).zip(tall) {
        let measured = format!("{} and {}", milliseconds(low), milliseconds(tall));
        report.target(
            &format!("{tool}, 10 and 100 storeys"),
            measured,
            "12× at most",
            tall <= 12.0 * low,
        );
    }
}
