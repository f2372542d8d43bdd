//! The parsers that a crate exports.

use std::io::Cursor;
use std::time::Duration;

use bem_document::{Document, Format, Schema, Version, text};
use bem_jobs::spec::{Job, Outcome};
use bem_jobs::{BlobId, JobId, codec};
use bem_measures::api::{Api, Pattern};
use bem_metering::{Doomed, Period, Store, clock};
use bem_results::{ErrorLog, Rates};
use bem_simulation::{EngineProgress, tidy_schedule_file};
use bem_split::Split;
use bem_weather::{
    Climate, ClimateZone, Criteria, Ddy, Epw, Query, Sources, Stat, Stations, pack_stations,
};

use super::fuzz;
use crate::fixtures::*;

const STAT: &str = " Statistics for USA_IL_Chicago
 {N 41° 58'} {W  87° 55'} {GMT -6.0 Hours}
 - Displaying Design Conditions from \"Climate Design Data 2009 ASHRAE Handbook\"
 \ttaub (beam)\t0.3\t0.3\t0.3\t0.4\t0.4\t0.4\t0.4\t0.4\t0.4\t0.3\t0.3\t0.3
 \ttaud (diffuse)\t2.3\t2.2\t2.1\t2.0\t2.0\t1.9\t2.0\t2.0\t2.2\t2.3\t2.3\t2.4
 - Climate type \"5A\" (ASHRAE Standard 169-2006 Climate Zone)**
";
const DDY: &str = "Site:Location, Chicago, 41.98, -87.92, -6, 201;
SizingPeriod:DesignDay, Chicago Ann Htg 99.6% Condns DB, 1, 21, WinterDesignDay, -20, 0, , , Wetbulb,
  -20, , , , , 98934, 4.9, 270, No, No, No, ASHRAEClearSky, , , , , 0;
SizingPeriod:DesignDay, Chicago Ann Clg .4% Condns DB=>MWB, 7, 21, SummerDesignDay, 33.3, 10.5, , ,
  Enthalpy, , , , 79200, , 98934, 5.2, 230, No, No, No, ASHRAETau, , , 0.455, 2.05;
";
const IDD: &str = "\\group Shapes
Wall,
  \\memo A wall.
  \\extensible:2
  \\min-fields 3
  A1, \\field Name
      \\required-field
      \\reference Walls
  A2, \\field Kind
      \\type choice
      \\key Thin
      \\default Thin
  N1, \\field Vertex 1 X
      \\begin-extensible
      \\units m
      \\minimum> 0
  N2; \\field Vertex 1 Y
      \\type integer
      \\maximum 9
Door,
  \\unique-object
  A1; \\field Wall Name
      \\type object-list
      \\object-list Walls
";
const JSON_SCHEMA: &str = r#"{"properties": {"Wall": {"group": "Shapes", "min_fields": 2, "extensible_size": 1,
  "name": {"type": "string", "is_required": true, "reference": ["Walls"]},
  "legacy_idd": {"fields": ["name", "kind"], "extension": "vertices", "extensibles": ["x"],
    "field_info": {"name": {"field_name": "Name", "field_type": "a"}, "kind": {"field_name": "Kind", "field_type": "a"},
      "x": {"field_name": "X", "field_type": "n"}}},
  "patternProperties": {".*": {"required": ["kind"], "properties": {
    "kind": {"type": "string", "enum": ["", "Thin"], "default": "Thin"},
    "vertices": {"type": "array", "items": {"properties": {"x": {"type": "number", "minimum": 0, "units": "m"}}}}}}}}}}"#;
const ERR: &str = "Program Version,EnergyPlus, Version 25.2.0-cf7368216c, YMD=2026.01.04 10:00,
   ** Warning ** GetSurfaceData: Very small surface area[1.00000E-004], Surface=\"WALL 1\"
   **   ~~~   ** ...in Zone=ROOM, at 01/21 04:00 - 04:15
   ************* Beginning Simulation
   ** Severe  ** Temperature (high) out of bounds (241.3] for zone=\"ROOM\"
   *************  ** Warning ** Coil:Cooling:DX \"COIL\" - air flow is out of range
   *************  **   ~~~   **   This error occurred 1204 total times;
   *************  **   ~~~   **   during Warmup 12 times;
   *************  **   ~~~   **   Max=0.000061  Min=0.000012
   **  Fatal  ** Program terminates due to preceding condition.
   ...Summary of Errors that led to program termination:
   ..... Reference severe error count=1
   ..... Last severe error=Temperature (high) out of bounds
   ************* EnergyPlus Terminated--Fatal Error Detected. 1205 Warning; 1 Severe Errors; Elapsed Time=00hr 00min  0.31sec
";
const CONSOLE: &str = "Initializing Simulation
Warming up {1}
Starting Simulation at 01/01/2017 for YEAR
Continuing Simulation at 01/21/2017 for YEAR
Continuing Simulation at 12/27/2017 for YEAR
Writing tabular output file results using HTML format.
";
const STATIONS: &str = r#"{"stations": [{"country": "USA", "state": "IL", "city": "Chicago.OHare", "wmo": "725300",
  "source": "TMYx", "latitude": 41.98, "longitude": -87.92, "timezone": -6, "elevation": 201,
  "url": "https://site.example/WMO_Region_4/USA_United_States/IL_Illinois/USA_IL_Chicago.725300_TMYx.2009-2023.zip",
  "ashrae_climate_zone": "5A - Cool - Humid", "heating_design_db_c": -15.4, "cooling_design_db_c": 31.4,
  "hdd18": 3400, "cdd10": 1900, "design_conditions_source_wmo": null}]}"#;
const LISTING: &str =
    "Model Fan Part\n Fan(model: Model)\n setName(name: string)\n zone() -> Optional[Zone]
Model Part ModelObject\n remove()\n- UUID -\n isNull() -> bool\n";
const READINGS: [&str; 9] = [
    "Report\n\nDate,Start,End,Usage,Unit\n13/01/2026,00:00,00:14,1.5,kWh\n13/01/2026,00:15,00:29,(2),kWh\n14/01/2026,23:45,23:59,2,kW\n",
    "time,kWh\n2026-01-13T00:00-05:00,1\n2026-01-13T01:00-05:00,2\n2026-01-13T02:00-05:00,3\n",
    "from;to;kWh\n1 Jan 2025;31 Jan 2025;1.234,5\n1 Feb 2025;28 Feb 2025;2\n",
    "Read date (end),kWh\n2025-01-17,10\n2025-02-16,7\n2025-03-18,12\n",
    "date,kWh\n202601130015,1\n202601130030,1\n",
    "time,kWh\n46035.25,1\n46035.5,3\n46035.75,2\n",
    "Year,Month,Day,Hour,kW\n2026,11,1,1,2\n2026,11,1,2,1\n2026,11,1,3,2\n2026,11,1,24,1\n2026,11,1,25,2\n",
    "Period\tkWh\nMar 8, 2026 1:00 AM - 1:30 AM\t1\nMar 8, 2026 3:00 AM - 3:30 AM\t2\n",
    "<feed xmlns=\"http://www.w3.org/2005/Atom\"><entry><link rel=\"self\" href=\"M/1/IntervalBlock/5\"/>
     <content><IntervalBlock><IntervalReading><timePeriod><duration>900</duration><start>1768280400</start>
     </timePeriod><value>1500</value></IntervalReading></IntervalBlock></content></entry>
     <entry><content><MeterReading/></content><link rel=\"self\" href=\"M/1\"/><link rel=\"related\" href=\"T/1\"/></entry>
     <entry><link rel=\"self\" href=\"T/1\"/><content><ReadingType><commodity>1</commodity><uom>72</uom>
     <powerOfTenMultiplier>0</powerOfTenMultiplier><flowDirection>1</flowDirection></ReadingType></content></entry></feed>",
];

fn choose_design_days(weather: &Epw, ddy: &Ddy) {
    let climate = Climate::of(weather);
    let sources = Sources { weather, climate: climate.as_ref(), ddy, stat: None };
    _ = sources.choose(Criteria { heating: 99.6, cooling: 0.4 }, true);
    _ = climate.map(|climate| ClimateZone::number_for(&climate));
}

#[test]
fn weather_files() {
    let year = String::from_utf8(chicago()).unwrap();
    let lines: Vec<_> = year.split_inclusive('\n').collect();
    let day = lines[..32].concat().replace("12/31", " 1/ 1");
    let read = |bytes: &[u8]| {
        let Ok(weather) = Epw::parse(bytes) else { return false };
        _ = (weather.first_weekday(), weather.actual_year(), weather.ground_temperatures(2.0));
        choose_design_days(&weather, &Ddy::default());
        assert!(Epw::parse(&weather.bytes).is_ok(), "the engine's copy is refused");
        true
    };
    fuzz("epw", 1, &[&day, &day.replace(',', ";").replace('.', ",")], read);
    let (header, rows) = (lines[..8].concat(), lines[8..].concat());
    fuzz("epw-year", 200, &[header], |bytes| read(&[bytes, rows.as_bytes()].concat()));

    let weather = Epw::parse(day.as_bytes()).unwrap();
    fuzz("ddy", 1, &[DDY], |bytes| {
        Ddy::parse(bytes.into()).map(|ddy| choose_design_days(&weather, &ddy)).is_ok()
    });
    fuzz("stat", 1, &[STAT], |bytes| Stat::parse(bytes).is_ok());

    let all = engines().stations(&|_| {}).unwrap().0;
    let some: Vec<_> = all.lines().filter(|line| line.contains("Chicago")).take(3).collect();
    let query = Query { text: Some("chicago"), ..Query::default() };
    fuzz("stations", 1, &[some.join("\n")], |bytes| {
        Stations(text(bytes).into()).search(&query, 5).is_ok()
    });
    fuzz("station-list", 1, &[STATIONS], |bytes| {
        pack_stations(bytes).is_ok_and(|it| Stations(text(&it).into()).search(&query, 5).is_ok())
    });
}

#[test]
fn schemas() {
    let use_it = |schema: Schema| {
        let model = "Wall, South, Thin, 1, 2, 3, 4; Door, South;";
        _ = schema.types().count();
        _ = Document::parse(model.into(), Format::Idf, schema.into()).map(|model| {
            (bem_document::validate(&model, |_| true, true), model.convert(Format::EpJson))
        });
    };
    fuzz("idd", 1, &[IDD], |bytes| Schema::from_idd(&text(bytes)).map(use_it).is_ok());
    fuzz("json-schema", 1, &[JSON_SCHEMA], |bytes| Schema::from_json(bytes).map(use_it).is_ok());
    let packed = Schema::from_idd(IDD).unwrap().packed().to_vec();
    fuzz("packed-schema", 1, &[packed], |bytes| {
        Schema::from_packed(bytes.into()).map(use_it).is_ok()
    });
}

#[test]
fn the_engines_messages() {
    fuzz("err", 1, &[ERR], |bytes| {
        ErrorLog::read(bytes).map(|log| (log.fatal_cause(), log.tally())).is_ok()
    });
    let schema = engines().schema(Version::new(25, 2), &|_| {}).unwrap();
    let model = Document::parse(BOX.into(), Format::Idf, schema).unwrap();
    let split = Split::of(&model, Some(&Epw::parse(&chicago()).unwrap()), 2).unwrap();
    fuzz("slices-err", 2, &[ERR], |bytes| {
        let files = [text(bytes).into(), ERR.into(), text(bytes).into()];
        files.windows(2).all(|slices| !split.stitch_messages(slices).is_empty())
    });
    fuzz("console", 1, &[CONSOLE], |bytes| {
        let mut progress = EngineProgress::of_days("YEAR", 365);
        for (seconds, line) in (0..).map(Duration::from_secs).zip(text(bytes).lines()) {
            progress.read(line, seconds);
            _ = progress.time_left(seconds);
            assert!((0.0..=1.0).contains(&progress.fraction()));
        }
        true
    });
}

#[test]
fn the_sdks_listing() {
    let any = Pattern::new("pattern", "*").unwrap();
    fuzz("sdk-listing", 2, &[LISTING], |bytes| {
        let listing = text(bytes);
        let api = Api::read(&listing);
        let classes = api.classes(&any);
        for class in classes.iter().take(5) {
            _ = (class.in_ruby(), class.in_python());
            api.methods(class, true).iter().for_each(|it| _ = (it.role(), it.in_ruby()));
        }
        !classes.is_empty()
    });
}

#[test]
fn schedule_files() {
    let schema = engines().schema(Version::new(25, 2), &|_| {}).unwrap();
    let model = Document::parse(box_lit_from("a.csv").into(), Format::Idf, schema).unwrap();
    let schedule = model.first("Schedule:File").unwrap().id;
    for (name, start, row) in [
        ("schedule-file", "Share,Note\n0.5,a\n1e-3,\"b,c\"\n1\n0\n", "1\n"),
        ("schedule-file-semicolons", "0,5;1\r\n1,25;2\r\n0;1\r\n1;0\r\n", "1;0\r\n"),
    ] {
        fuzz(name, 40, &[start], |bytes| {
            let file = [bytes, row.repeat(8756).as_bytes()].concat();
            tidy_schedule_file(&mut model.clone(), &[schedule], file).is_ok()
        });
    }
}

#[test]
fn readings_bills_and_green_button() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(&folder.path().join("store")).unwrap();
    let building =
        json!({ "timezone": "America/New_York", "meters": [{ "circuit": "main", "net": true }] });
    let options = serde_json::from_value(json!({ "meter_id": "main" })).unwrap();
    let building = store.register("b", serde_json::from_value(building).unwrap()).unwrap().1;
    fuzz("readings", 2, &READINGS, |bytes| {
        let imported = store.import(&mut Cursor::new(bytes), "file", &options, &mut |_| Ok(()));
        let stored = store.readings(&building, &building.meters[0], Period::ALL).unwrap();
        imported
            .iter()
            .flat_map(|it| it.import_id)
            .for_each(|id| _ = store.delete(Doomed::Import(id)).unwrap());
        assert!(imported.is_ok() || stored.is_empty(), "a refused file left readings");
        assert!(stored.iter().all(|it| it.start < it.end && it.value.is_finite()));
        assert!(stored.windows(2).all(|pair| pair[0].end <= pair[1].start));
        !stored.is_empty()
    });

    store.import(&mut Cursor::new(READINGS[0]), "file", &options, &mut |_| Ok(())).unwrap();
    let sql = rusqlite::Connection::open(folder.path().join("store")).unwrap();
    sql.execute_batch("PRAGMA synchronous = OFF").unwrap();
    let chunk: Vec<u8> = sql.query_row("SELECT readings FROM chunks", [], |it| it.get(0)).unwrap();
    fuzz("stored-readings", 2, &[chunk], |bytes| {
        sql.execute("UPDATE chunks SET readings = ?", [bytes]).unwrap();
        store.readings(&building, &building.meters[0], Period::ALL).is_ok()
    });
}

#[test]
fn dates_prices_versions_and_ids() {
    let (zone, id) = (clock::zone("Europe/Berlin").unwrap(), "01a2e22b5e2e70b4b36e89414cd78a2f");
    let samples = [
        "2026-03-29T02:30:15.5+01:00",
        "Sun, 1 Nov 2026 1:30 p.m. EST",
        "UTC-05:30",
        "$1.10/therm",
        "25.2.0",
        "ASHRAE 169-2013-5A",
        id,
    ];
    fuzz("words", 1, &samples, |bytes| {
        let word = text(bytes);
        let taken = [
            clock::parse(&zone, "start", &word).map(|at| clock::local(&zone, at)).is_ok(),
            clock::zone(&word).is_ok(),
            Rates::parse("prices", [("Natural Gas", word.to_string())]).is_ok(),
            Version::parse(&word).is_some(),
            ClimateZone::parse(&word).is_some(),
            word.parse::<JobId>().is_ok() || word.parse::<BlobId>().is_ok(),
        ];
        taken.contains(&true)
    });
}

#[test]
fn jobs_and_outcomes_on_the_wire() {
    let site = Site::embedded();
    let run =
        site.client().simulate(and(model(&site, "box.idf", BOX), json!({ "design_day": true })));
    let job = std::fs::read(run_file(&run, ".job")).unwrap();
    fuzz("wire", 1, &[job], |bytes| {
        _ = codec::decode::<Outcome>(bytes);
        codec::decode::<Job>(bytes).is_ok()
    });
}
