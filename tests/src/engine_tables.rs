//! Compares the results tools with `eplustbl.htm`, the page of tables that the engine writes itself.

use std::collections::HashMap;
use std::path::Path;

use serde_json::{Value, json};

use crate::Client;

/// Rows of cells. The first row and the first cell of each have the titles.
type Grid = Vec<Vec<String>>;

#[derive(Debug, Default)]
pub struct Agreement {
    pub compared: usize,
    pub differences: Vec<String>,
}

/// For a run whose page is in the engine's usual units.
pub fn compare(client: &mut Client, run: &Value) -> Agreement {
    let page = std::fs::read(Path::new(run["run_dir"].as_str().unwrap()).join("run/eplustbl.htm"));
    let tables = parse(&bem_document::text(&page.unwrap()));
    let table = |report: &str, name: &str| &tables[&format!("{report}_Entire Facility_{name}")];
    let mut all = |tool| client.ok(tool, json!({ "run_id": run["run_id"], "max_results": 0 }));
    let mut agreement = Agreement::default();

    let (envelope, zones) = (all("extract_envelope_summary"), all("extract_zone_summary"));
    let sizing = all("extract_hvac_sizing");
    let (of_envelope, of_sizing) = ("Envelope Summary", "HVAC Sizing Summary");
    for (report, name, items, name_key, prefix) in [
        (of_envelope, "Opaque Exterior", &envelope["opaque_exterior"], "name", ""),
        (of_envelope, "Exterior Fenestration", &envelope["fenestration"], "name", ""),
        (of_envelope, "Exterior Door", &envelope["doors"], "name", ""),
        ("Input Verification and Results Summary", "Zone Summary", &zones["zones"], "zone", ""),
        (of_sizing, "Zone Sensible Cooling", &sizing["zone_sizing"], "zone", "cooling_"),
        (of_sizing, "Zone Sensible Heating", &sizing["zone_sizing"], "zone", "heating_"),
        (of_sizing, "System Design Air Flow Rates", &sizing["system_sizing"], "system", ""),
    ] {
        let (grid, items) = (table(report, name), items.as_array().unwrap());
        if items.len() != objects(grid).count() {
            agreement.differences.push(format!("{name} has {} items", items.len()));
        }
        agreement.rows(grid, prefix, |row| items.iter().find(|item| item[name_key] == row));
    }

    let components = all("extract_component_sizing")["components"].take();
    for (title, grid) in &tables {
        if let Some(kind) = title.strip_prefix("Component Sizing Summary_Entire Facility_") {
            agreement.rows(grid, "", |row| {
                let is_it = |one: &&Value| one["type"] == kind && one["name"] == row;
                Some(&components.as_array()?.iter().find(is_it)?["properties"])
            });
        }
    }

    let peaks = all("analyze_peak_loads");
    for (mode, key, sign) in [("Cooling", "cooling", -1.0), ("Heating", "heating", 1.0)] {
        let name = format!("Peak {mode} Sensible Heat Gain Components");
        let grid = table("Sensible Heat Gain Summary", &name);
        let facility = grid.iter().find(|row| row[0] == "Total Facility").unwrap();
        let delivered = grid[0].iter().zip(facility).filter(|(title, _)| title.starts_with("HVAC"));
        let delivered: f64 = delivered.map(|(_, watts)| sign * watts.parse::<f64>().unwrap()).sum();
        let ours = json!(peaks[key]["peak_w"].as_f64().unwrap_or(0.0));
        agreement.cell(&name, &format!("{delivered:.0}"), &ours);
    }

    let (report, name) = ("Annual Building Utility Performance Summary", "End Uses");
    let query =
        json!({ "run_id": run["run_id"], "report_name": report, "table_name": name, "grid": true });
    let ours = client.ok("query_simulation_table", query)["tables"][0]["rows"].take();
    for (number, row) in table(report, name)[1..].iter().enumerate() {
        for (column, theirs) in row.iter().enumerate() {
            agreement.cell(&format!("End Uses, {}", row[0]), theirs, &ours[number][column]);
        }
    }
    agreement
}

impl Agreement {
    fn rows<'a>(&mut self, grid: &Grid, prefix: &str, item: impl Fn(&str) -> Option<&'a Value>) {
        for row in objects(grid) {
            let ours = item(&row[0]).unwrap_or(&Value::Null);
            for (title, theirs) in grid[0].iter().zip(row).skip(1) {
                let title = title.split('[').next().unwrap().trim();
                let key = prefix.to_owned() + &title.to_lowercase().replace([' ', '-', '/'], "_");
                self.cell(&format!("{}, {key}", row[0]), theirs, &ours[&key]);
            }
        }
    }

    /// Equal to the last digit that both show.
    fn cell(&mut self, place: &str, theirs: &str, ours: &Value) {
        let is_equal = match (theirs.parse::<f64>(), ours.as_f64()) {
            (Ok(theirs_exactly), Some(ours)) => {
                let (digits, power) = theirs.split_once('E').unwrap_or((theirs, "0"));
                let decimals = digits.split_once('.').map_or(0, |(_, decimals)| decimals.len());
                let last_digit = 10f64.powi(power.parse::<i32>().unwrap() - decimals as i32);
                (ours - theirs_exactly).abs() <= last_digit * 0.6 + (ours.abs() * 5e-6).min(0.5)
            }
            _ => ours.as_str().unwrap_or_default() == theirs,
        };
        self.compared += 1;
        self.differences.extend((!is_equal).then(|| format!("{place}: {ours}, not {theirs}")));
    }
}

/// The engine writes the names of objects in upper case, and those of totals not.
fn objects(grid: &Grid) -> impl Iterator<Item = &Vec<String>> {
    grid[1..].iter().filter(|row| !row[0].is_empty() && !row[0].contains(char::is_lowercase))
}

/// Each table under the comment that names it.
fn parse(page: &str) -> HashMap<String, Grid> {
    let cell = |html: &str| {
        let text = html.split_once('>').unwrap().1.split("</td>").next().unwrap();
        let marks =
            [("&nbsp;", ""), ("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&amp;", "&")];
        marks
            .iter()
            .fold(text.to_owned(), |text, (mark, plain)| text.replace(mark, plain))
            .trim()
            .to_owned()
    };
    let table = |part: &str| {
        let (name, html) = part.split_once("-->").unwrap();
        let rows = html.split("</table>").next().unwrap().split("<tr>").skip(1);
        (name.to_owned(), rows.map(|row| row.split("<td").skip(1).map(cell).collect()).collect())
    };
    page.split("<!-- FullName:").skip(1).map(table).collect()
}
