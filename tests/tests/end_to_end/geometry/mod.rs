//! Spaces and surfaces: drawing, pairing, glazing, checking and measuring them.

mod checking;
mod drawing;
mod glazing;
mod matching;
mod parting;
mod reading;

use crate::fixtures::*;

fn empty(site: &Site) -> Client {
    let mut client = site.client();
    client.ok("new_model", json!({ "format": "osm" }));
    client
}

fn extrude(client: &mut Client, name: &str, plan: &[[f64; 2]], [z, height]: [f64; 2]) {
    let corners: Vec<_> = plan.iter().map(|[x, y]| [*x, *y, z]).collect();
    let room =
        json!({ "name": name, "floor_vertices": corners, "floor_to_ceiling_height": height });
    client.ok("create_space_from_floor_print", room);
}

fn rectangle([west, east]: [f64; 2], [south, north]: [f64; 2]) -> [[f64; 2]; 4] {
    [[west, south], [east, south], [east, north], [west, north]]
}

fn surfaces(client: &mut Client, filters: Value) -> Vec<Value> {
    let all = and(json!({ "detailed": true, "max_results": 0 }), filters);
    list(&client.ok("list_surfaces", all)["surfaces"]).to_vec()
}

fn openings(client: &mut Client, filters: Value) -> Vec<Value> {
    list(&client.ok("list_subsurfaces", and(json!({ "max_results": 0 }), filters))["subsurfaces"])
        .to_vec()
}

fn area(items: &[Value]) -> Value {
    items.iter().map(|item| number(&item["gross_area_m2"])).sum::<f64>().into()
}

/// The name of a space's first wall on one side.
fn wall(client: &mut Client, space: &str, facade: &str) -> Value {
    surfaces(client, json!({ "space_name": space, "facade": facade }))[0]["name"].clone()
}

fn update(client: &mut Client, type_name: &str, name: &Value, fields: Value) {
    client.ok("update_object", json!({ "object_type": type_name, "name": name, "fields": fields }));
}

/// What the integrity check says of the geometry.
fn faults(client: &mut Client) -> Vec<String> {
    let issues = oracle::geometry::issues(client);
    let others = [
        "zones_with_no_surfaces",
        "required_simulation_controls",
        "orphan_schedules",
        "hvac_zone_references",
    ];
    let own = issues.iter().filter(|it| !others.iter().any(|other| it["check"] == *other));
    own.map(|issue| issue["message"].as_str().unwrap().into()).collect()
}

#[track_caller]
fn assert_sound(client: &mut Client) {
    assert_eq!(faults(client), [""; 0]);
}
