//! Each page in a real browser, on a model whose names are markup.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::browser::Browser;
use super::{LOFT, picture, simulated};
use crate::fixtures::*;

/// What the model's names would become if they were read as markup.
const INJECTED: &str = "document.querySelectorAll('main :is(img[src=x], a[href=x], a[*|href=x], b, script), h1 i').length";

struct Visit {
    browser: Browser,
    client: Client,
}

impl Visit {
    fn open(&mut self, tool: &str, arguments: Value) -> &mut Browser {
        let reply = self.client.ok(tool, arguments);
        assert!(reply.to_string().len() < 10_000, "{tool}");
        self.browser.open(reply["report_path"].as_str().unwrap());
        assert_eq!(self.browser.eval(INJECTED), 0, "{tool}");
        &mut self.browser
    }
}

#[test]
fn every_page_works_offline_and_keeps_names_as_text() {
    let site = Site::embedded();
    let (client, run) = simulated(&site);
    let mut visit = Visit { browser: Browser::start(&site), client };
    geometry(&mut visit);
    results_on_geometry(&mut visit);
    schedules(&mut visit);
    tables(&mut visit);
    report(&mut visit);
    charts(&mut visit, &site, &run);
    apps(&mut visit, &site, &run);
    loops(&mut visit);
}

fn geometry(visit: &mut Visit) {
    let page = visit.open("view_model", json!({}));
    assert_eq!(
        page.eval("[document.title, $('h1').textContent]"),
        json!(["<i>Cottage</i>", "<i>Cottage</i>"])
    );
    assert_eq!(
        page.eval("texts('.legend button')"),
        json!(["Door", "Floor", "Roof", "Shading", "Wall", "Window"])
    );
    page.click(".model");
    page.until("$('.details strong')");
    assert_mentions(
        page.eval("$('.details').textContent"),
        &["<b>Loft Floor</b>", "Adiabatic", "Shell", "12 m²"],
    );

    assert_eq!(
        page.eval("set('colour', 'Zone'); texts('.legend button')"),
        json!(["None", LOFT, "Room"])
    );
    let corners = "$('.model').data[0].x.length";
    assert_eq!(page.eval(&format!("set('storey', 'Level 3.50 m'); {corners}")), 8);
    assert_eq!(page.eval(&format!("$('.legend button').click(); {corners}")), 0);
    // The roof and its skylight, which is drawn on both sides.
    let open = number(&page.eval(&format!("set('storey', 'Level 0 m'); {corners}")));
    assert_eq!(
        number(&page.eval(&format!("$('[name=ceilings]').click(); {corners}"))),
        open + 12.0
    );
    assert_eq!(page.eval("set('surface', '<b>loft wall</b>'); texts('.details dd')[1]"), LOFT);
    assert_eq!(page.eval(INJECTED), 0);
}

fn results_on_geometry(visit: &mut Visit) {
    let page = visit.open("view_simulation_data", json!({}));
    page.eval("set('colour', 'Zone Mean Air Temperature'); set('surface', 'West')");
    let mut at = |step| {
        page.eval(&format!("set('time', {step}); [$('output').value, texts('.details dd')[0]]"))
    };
    assert_eq!(
        [at(5), at(4766)],
        [json!(["1 Jan 06:00", "20 °C"]), json!(["18 Jul 15:00", "25 °C"])]
    );
    page.eval("$('[name=fitted]').click(); $('[name=play]').click()");
    page.until("$('output').value !== '18 Jul 15:00'");
    assert_eq!(page.eval("set('colour', 'Lighting power'); texts('.details dd')[0]"), "10 W/m²");
    assert_eq!(
        page.eval(
            "set('colour', 'Boundary'); [$('.timeline').hidden, $('[name=play]').textContent]"
        ),
        json!([true, "Play"])
    );
}

fn schedules(visit: &mut Visit) {
    let page = visit.open("view_schedules", json!({}));
    assert_eq!(page.eval("texts('figcaption strong')"), json!(["Terms", "Typical days"]));
    assert_eq!(
        page.eval("set('choice', $('option').value); texts('strong')[0]"),
        r#"<a href="x">Work</a>"#
    );
    assert_eq!(
        page.eval("set('choice', 'Cooling'); texts('.figures dd').map(parseFloat)"),
        json!([25, 25, 25])
    );
    page.until("$('.js-plotly-plot')?.data[0].z[0].length === 366");
}

fn tables(visit: &mut Visit) {
    let page = visit.open("view_simulation_report", json!({}));
    assert_mentions(
        page.eval("set('choice', 'Envelope Summary'); texts('caption')"),
        &["Opaque Exterior"],
    );
    let rows = page.eval("set('search', 'loft wall'); texts('tbody tr')");
    assert!(
        !list(&rows).is_empty()
            && list(&rows).iter().all(|row| row.to_string().contains("<B>LOFT WALL</B>"))
    );
    assert_eq!(page.eval(INJECTED), 0);
}

fn report(visit: &mut Visit) {
    let page = visit.open("generate_results_report", json!({}));
    assert!(number(&page.eval("texts('h2').length")) >= 22.0);
    assert_eq!(page.eval("texts('nav a').length"), page.eval("texts('h2').length"));
    assert!(number(&page.eval("texts('.js-plotly-plot').length")) >= 8.0);
    assert_eq!(page.eval("$('main img').naturalWidth"), 1125);
    assert_mentions(page.eval("$('main').textContent"), &["Quality checks", "90.1-2019"]);
    page.eval("$('nav li:last-child a').click()");
    page.until("scrollY > 1000");
    let pdf = page.send("Page.printToPDF", json!({}))["data"].take();
    let pdf = BASE64_STANDARD.decode(pdf.as_str().unwrap()).unwrap();
    let sheets = pdf.windows(12).filter(|bytes| bytes == b"/Type /Page\n").count();
    assert!((5..20).contains(&sheets), "{sheets} sheets");
}

fn charts(visit: &mut Visit, site: &Site, run: &Value) {
    let air = json!({ "variable_name": "Zone Mean Air Temperature" });
    let page = visit.open("plot_results", air.clone());
    assert_eq!(page.eval("texts('.legendtext').sort()"), json!([LOFT.to_uppercase(), "ROOM"]));
    assert_eq!(page.eval("$('.js-plotly-plot').data[0].x[0]"), "2017-01-01T01:00:00");
    page.click(".legendtoggle");
    page.until("$('.js-plotly-plot').data[0].visible === 'legendonly'");

    let other = visit.client.simulate(model(site, "box.idf", BOX));
    let both = json!({ "run_ids": [run["run_id"], other["run_id"]] });
    let page = visit.open("plot_results", both.clone());
    assert_eq!(page.eval("texts('.ytick').includes('<a href=\"x\">First</a>')"), true);
    page.click(".bars .point");
    page.until("$('.hovertext')");
    assert_eq!(page.eval(INJECTED), 0);

    for kind in
        ["series", "heat_map", "duration", "end_uses", "monthly", "peak_loads", "comparison"]
    {
        let arguments = match kind {
            "series" | "heat_map" | "duration" => of(run, air.clone()),
            "comparison" => both.clone(),
            _ => of(run, json!({})),
        };
        let seen =
            picture(&mut visit.client, "plot_results", and(arguments, json!({ "kind": kind })));
        let coloured = seen.pixels().iter().filter(|it| it.red().abs_diff(it.blue()) > 60);
        assert!(coloured.count() > 1000, "{kind}");
    }
}

/// The test is the host: it passes on what the app asks for.
fn apps(visit: &mut Visit, site: &Site, run: &Value) {
    let Visit { browser, client } = visit;
    let host = r#"<body data-state="ready"><iframe width="900"></iframe><script>
        const asked = [];
        addEventListener("message", ({ data }) => asked.push(data));
        const tell = message => frames[0].postMessage({ jsonrpc: "2.0", ...message }, "*");
        </script>"#;
    let tools = client.request("tools/list", json!({}))["tools"].take();
    for (tool, arguments, words) in [
        ("analyze_peak_loads", of(run, json!({})), "Peak heating by floor area"),
        ("view_schedules", json!({ "name": "Terms" }), "Typical days"),
        ("view_geometry", json!({ "storey": "9" }), "was not found"),
    ] {
        let uri = &list(&tools).iter().find(|it| it["name"] == tool).unwrap()["_meta"]["ui"]["resourceUri"];
        let app = client.request("resources/read", json!({ "uri": uri }))["contents"][0].take();
        assert_eq!(app["mimeType"], "text/html;profile=mcp-app");
        browser.open(site.write("host.html", host).to_str().unwrap());
        browser.eval(&format!("void ($('iframe').srcdoc = {})", app["text"]));
        eventually(tool, || {
            for asked in list(&browser.eval("asked.splice(0)")) {
                let answer = match asked["method"].as_str().unwrap() {
                    "ui/initialize" => json!({ "id": asked["id"], "result": {} }),
                    "ui/notifications/initialized" => json!({
                        "method": "ui/notifications/tool-result",
                        "params": client.request("tools/call", json!({ "name": tool, "arguments": arguments })),
                    }),
                    "ui/notifications/size-changed" => continue,
                    method => {
                        json!({ "id": asked["id"], "result": client.request(method, asked["params"].clone()) })
                    }
                };
                browser.eval(&format!("tell({answer})"));
            }
            browser.eval("frames[0].document.body?.dataset.state").as_str().map(drop)
        });
        assert_mentions(browser.eval("frames[0].$('main').textContent"), &[words]);
    }
}

fn loops(visit: &mut Visit) {
    let page = visit.open("view_hvac", json!({}));
    assert_mentions(
        page.eval("texts('svg title').join()").as_str().unwrap(),
        &[LOFT, r#"<a href="x">Heater</a>"#],
    );

    let office = example("model/RefBldgLargeOfficeNew2004_Chicago.idf");
    visit.client.ok("load_model", json!({ "file_path": office }));
    let page = visit.open("view_hvac", json!({ "loop_name": "vav_2" }));
    let kinds =
        "[...document.querySelectorAll('svg title')].map(it => it.textContent.split('\\n')[0])";
    let supply =
        ["OutdoorAirSystem", "Coil:Cooling:Water", "Coil:Heating:Water", "Fan:VariableVolume"];
    assert_eq!(page.eval(&format!("{kinds}.slice(0, 4)")), json!(supply));
    let plant = page.eval(&format!("set('choice', 'CoolSys1'); {kinds}"));
    assert_eq!(list(&plant).iter().filter(|kind| kind.to_string().contains("Chiller")).count(), 2);
}
