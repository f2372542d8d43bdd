//! A small measure in each language, beside a cold Python process that makes the same edit.

use std::path::Path;
use std::thread::sleep;
use std::time::Duration;

use bem_tests::{CHICAGO, Client, Site, corpus, eventually, example, with_sdk};
use serde_json::json;

use crate::{Report, median, milliseconds, timed};

const ROUNDS: usize = 7;
/// Less than a language model takes between two calls, and enough to start the next host.
const PAUSE: Duration = Duration::from_secs(3);

const PYTHON: &str = "import openstudio
class Dim(openstudio.measure.ModelMeasure):
    def run(self, model, runner, arguments):
        super().run(model, runner, arguments)
        for definition in model.getLightsDefinitions():
            definition.setWattsperSpaceFloorArea(8)
";

const RUBY: &str = "class Dim < OpenStudio::Measure::ModelMeasure
  def run(model, runner, arguments)
    super
    model.getLightsDefinitions.each { |definition| definition.setWattsperSpaceFloorArea(8) }
  end
end
";

pub fn measure(report: &mut Report) {
    let site = Site::embedded();
    site.write("python/measure.py", PYTHON);
    site.write("ruby/measure.rb", RUBY);
    let mut client = site.client();
    client.ok(
        "load_osm_model",
        json!({ "osm_path": site.copy(&corpus("osm/baseline_sys03.osm"), "old.osm") }),
    );
    // Upgraded, so that the baseline does not have to do that.
    client.ok("save_osm_model", json!({ "osm_path": "model.osm" }));
    apply(&mut client, "python");

    for (language, target) in [("Python", 3.0), ("Ruby", 1.5)] {
        let round = |_| {
            sleep(PAUSE);
            let (_, bare) = timed(|| {
                with_sdk(&site, "bare_measure.py", &["model.osm", "bare.osm"].map(Path::new))
            });
            (apply(&mut client, &language.to_lowercase()), bare)
        };
        let (ours, bare): (Vec<_>, Vec<_>) = (0..ROUNDS).map(round).unzip();
        let (ours, bare) = (median(ours), median(bare));
        let times =
            format!("{}, bare {}: {:.1}×", milliseconds(ours), milliseconds(bare), bare / ours);
        report.target(
            &format!("Apply a {language} measure"),
            times,
            &format!("{target}×"),
            bare / ours >= target,
        );
    }
    let second = median((0..ROUNDS).map(|_| {
        sleep(PAUSE);
        apply(&mut client, "python");
        apply(&mut client, "python")
    }));
    report.figure("  in Python, straight after another", milliseconds(second));
    let at_once = median((0..ROUNDS).map(|_| apply(&mut client, "python")));
    report.figure("  in Python, in a row with no pause at all", milliseconds(at_once));

    let office = example("model/ASHRAE901_OfficeMedium_STD2019_Denver.idf");
    let run = client
        .ok("run_simulation", json!({ "model_path": office, "epw_path": CHICAGO, "annual": true }));
    let is_running =
        |client: &mut Client| client.about("get_run_status", &run)["run"]["status"] == "running";
    eventually("the run to start", || is_running(&mut client).then_some(()));
    sleep(PAUSE);
    let beside = apply(&mut client, "python");
    let is_met = is_running(&mut client) && beside < 1.0;
    report.target("  while every simulation slot is busy", milliseconds(beside), "1 s", is_met);
    client.about("cancel_run", &run);
}

/// The seconds that it took. The change is then undone.
fn apply(client: &mut Client, folder: &str) -> f64 {
    let (reply, seconds) = timed(|| client.ok("apply_measure", json!({ "measure_dir": folder })));
    assert_eq!(reply["changes"]["identical"], false);
    client.ok("undo_change", json!({}));
    seconds
}
