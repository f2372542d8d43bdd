//! Larger inputs that several suites work on.

use std::fs;
use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::fixtures::{and, box_with, model};
use crate::{Site, example, with_sdk};

pub const FOOT: f64 = 0.3048;

/// The box, turned and moved, with all that `views.idf` adds. Its year is 2017.
pub fn cottage() -> String {
    let turned = box_with("Box, 0,", "<i>Cottage</i>, 25,")
        .replace("World;", "Relative, Relative, Relative;")
        .replace("Room, 0, 0, 0, 0,", "Room, 10, 1, 2, 0,")
        .replace("Timestep, 1;", "Timestep, 4;");
    turned + include_str!("../data/views.idf")
}

/// Zones 1 to 3 are on a VAV system with three plants, and zone 4 has a fan coil.
pub fn campus() -> &'static str {
    static OSM: LazyLock<String> = LazyLock::new(|| {
        let site = Site::embedded();
        with_sdk(&site, "sdk_oracle.py", &[]);
        fs::read_to_string(site.path("campus.osm")).unwrap()
    });
    &OSM
}

/// One of each kind of equipment, named after its class, on loops of every shape.
pub fn zoo() -> &'static str {
    static OSM: LazyLock<String> = LazyLock::new(|| {
        let site = Site::embedded();
        with_sdk(&site, "hvac_zoo_osm.py", &[]);
        fs::read_to_string(site.path("zoo.osm")).unwrap()
    });
    &OSM
}

/// The design days of the DOE small office, whose SQL file is in these units.
pub fn doe_office(site: &Site, conversion: &str) -> Value {
    let bytes = fs::read(example("model/RefBldgSmallOfficeNew2004_Chicago.idf")).unwrap();
    let text = bem_document::text(&bytes);
    let (before, after) = text.split_once("Output:SQLite,").unwrap();
    let after = after.replacen(';', &format!(", {conversion};"), 1);
    let path = site.write("office.idf", format!("{before}Output:SQLite,{after}"));
    json!({ "model_path": path, "design_day": true })
}

/// Two rooms of 20 by 10 ft side by side, under plenums, on a storey that counts three times.
pub fn plan() -> Value {
    let corners = [[0, 0], [20, 0], [40, 0], [40, 10], [20, 10], [0, 10]];
    let sides = [[0, 1], [1, 4], [4, 5], [5, 0], [1, 2], [2, 3], [3, 4]];
    let vertex =
        |(id, [x, y]): (usize, [u32; 2])| json!({ "id": format!("v{id}"), "x": x, "y": y });
    let edge = |(id, ends): (usize, [u32; 2])| json!({ "id": format!("e{id}"), "vertex_ids": ends.map(|end| format!("v{end}")) });
    json!({
        "project": { "config": { "units": "ip" }, "north_axis": 0 },
        "stories": [{
            "id": "1", "name": "Typical", "multiplier": 3,
            "floor_to_ceiling_height": 10, "above_ceiling_plenum_height": 3, "below_floor_plenum_height": 0,
            "geometry": {
                "id": "2",
                "vertices": corners.into_iter().enumerate().map(vertex).collect::<Value>(),
                "edges": sides.into_iter().enumerate().map(edge).collect::<Value>(),
                "faces": [
                    { "id": "west", "edge_ids": ["e0", "e1", "e2", "e3"], "edge_order": [1, 1, 1, 1] },
                    { "id": "east", "edge_ids": ["e4", "e5", "e6", "e1"], "edge_order": [1, 1, 1, 0] },
                ],
            },
            "spaces": [
                { "id": "3", "name": "Büro", "face_id": "west", "space_type_id": "t1" },
                { "id": "4", "name": "Studio", "face_id": "east", "space_type_id": "t2", "pitched_roof_id": "r" },
                { "id": "5", "name": "Undrawn", "face_id": null },
            ],
            "windows": [
                { "id": "6", "name": "South", "edge_id": "e0", "alpha": 0.5, "window_definition_id": "w" },
                { "id": "7", "name": "Undefined", "edge_id": "e4", "alpha": 0.5, "window_definition_id": "gone" },
            ],
        }],
        "space_types": [{ "id": "t1", "name": "Private office" }, { "id": "t2", "name": "Pottery" }],
        "window_definitions": [{
            "id": "w", "name": "Window", "window_definition_mode": "Single Window", "window_type": "Fixed",
            "height": 4, "width": 5, "sill_height": 3,
        }],
    })
}

/// A room of 5 by 4 by 3 m over open air, with lengths in a unit of this many metres and all else in
/// US units. Its walls resist 1.7611 m2K/W, and its all-glass wall has a U-factor of 2.839 W/m2K.
pub fn gbxml(unit: &str, metres: f64) -> String {
    let outline = |corners: &[[f64; 3]]| {
        let coordinate = |it: f64| format!("<Coordinate>{}</Coordinate>", it / metres);
        let point = |it: &[f64; 3]| {
            format!("<CartesianPoint>{}</CartesianPoint>", it.map(coordinate).concat())
        };
        let points: String = corners.iter().map(point).collect();
        format!("<PlanarGeometry><PolyLoop>{points}</PolyLoop></PlanarGeometry>")
    };
    let upright = |[x, y]: [f64; 2], [u, v]: [f64; 2], [low, high]: [f64; 2]| {
        outline(&[[x, y, high], [x, y, low], [u, v, low], [u, v, high]])
    };
    let surface = |id: &str, kind: &str, sides: usize, contents: String| {
        let sides = r#"<AdjacentSpaceId spaceIdRef="room"/>"#.repeat(sides);
        format!(
            r#"<Surface id="{id}" surfaceType="{kind}" constructionIdRef="solid">{sides}{contents}</Surface>"#
        )
    };
    let window = format!(
        r#"<Opening id="window" openingType="FixedWindow" windowTypeIdRef="glass">{}</Opening>"#,
        upright([0.0, 0.0], [5.0, 0.0], [3.0, 6.0])
    );
    let (ring, heights) = ([[0.0, 0.0], [5.0, 0.0], [5.0, 4.0], [0.0, 4.0]], [3.0, 6.0]);
    let wall = |at: usize| {
        let shape = upright(ring[at], ring[(at + 1) % 4], heights);
        surface(&format!("wall{at}"), "ExteriorWall", 1, shape + if at == 0 { &window } else { "" })
    };
    let surfaces = [
        (0..4).map(wall).collect(),
        // Upside down, and with its room named twice.
        surface("floor", "RaisedFloor", 2, outline(&ring.map(|[x, y]| [x, y, 3.0]))),
        surface("roof", "Roof", 1, outline(&ring.map(|[x, y]| [x, y, 6.0]))),
        surface("screen", "Air", 1, upright([2.0, 1.0], [2.0, 3.0], heights)),
    ];
    format!(
        r#"<gbXML xmlns="http://www.gbxml.org/schema" version="7.03" lengthUnit="{unit}" volumeUnit="CubicFeet" temperatureUnit="F">
<Campus id="campus"><Location><CADModelAzimuth>30</CADModelAzimuth></Location>
<Building id="building"><Space id="room" zoneIdRef="zone"><Name>Café, East</Name><Volume>{volume}</Volume>
<PeopleNumber unit="NumberOfPeople">4</PeopleNumber></Space></Building>
{surfaces}</Campus>
<Construction id="solid"><Name>Solid</Name><LayerId layerIdRef="layer"/></Construction>
<Construction id="hollow"><U-value unit="WPerSquareMeterK">1</U-value></Construction>
<Layer id="layer"><MaterialId materialIdRef="block"/></Layer>
<Material id="block"><Thickness unit="Inches">6</Thickness><Conductivity unit="BtuPerHourFtF">0.05</Conductivity>
<Density unit="LbsPerCubicFt">30</Density><SpecificHeat unit="BTUPerLbF">0.2</SpecificHeat></Material>
<WindowType id="glass"><Name>Glass</Name><U-value unit="BtuPerHourSquareFtF">0.5</U-value>
<SolarHeatGainCoeff unit="Fraction" solarIncidentAngle="60">0.2</SolarHeatGainCoeff>
<SolarHeatGainCoeff unit="Percent" solarIncidentAngle="0">40</SolarHeatGainCoeff></WindowType>
<Zone id="zone"/><AirLoop id="loop"/></gbXML>"#,
        volume = 60.0 / FOOT.powi(3),
        surfaces = surfaces.concat(),
    )
}

/// The arguments of a study of two days in the box, with lights of each of these W/m2.
pub fn lighting_study(site: &Site, watts: &[usize]) -> Value {
    let lights = json!({ "object_type": "Lights", "set": { "watts_per_floor_area": "$w" } });
    let study = json!({
        "steps": [{ "tool": "update_objects", "arguments": lights }], "parameters": { "w": watts },
        "period": "as_saved",
    });
    and(model(site, "short.idf", box_with("12, 31,", "1, 2,")), study)
}
