use super::*;

/// Each exterior wall's or window's construction, by name.
fn constructions(client: &mut Client, facade: &str) -> Value {
    let asked = json!({ "detailed": true, "facade": facade, "boundary": "Outdoors", "surface_type": "Wall" });
    client.ok("list_surfaces", asked)["surfaces"][0]["construction"].take()
}

#[test]
fn only_walls_that_face_the_chosen_way_are_insulated() {
    let site = Site::embedded();
    let mut client = with_office(&site);
    let former = constructions(&mut client, "south");
    let reply =
        applied(&mut client, "insulate_walls", json!({ "r_value_si": 5, "orientations": ["N"] }));
    assert_eq!([&reply["overall"][1]["after"], &reply["overall"][2]["after"]], [0.2, 280.0]);
    assert_eq!(constructions(&mut client, "south"), former);
    assert_eq!(
        constructions(&mut client, "north"),
        format!("{} R-28.39", former.as_str().unwrap())
    );
    let again =
        apply(&mut client, "insulate_walls", json!({ "r_value_si": 4, "orientations": "north" }));
    assert_mentions(&again["message"], &["applies to nothing", "R-28.39 already"]);
}

/// The west room under a second zone, which has neither people nor a thermostat.
fn under_a_void(deck: &str, roof: &str) -> String {
    let ceiling = format!("West Roof, Ceiling, {deck}, West Room, , Surface, Deck, NoSun, NoWind,");
    ROOMS.replace("West Roof, Roof, Shell, West Room, , Outdoors, , , ,", &ceiling)
        + &format!("Zone, Void; Construction, Shell Reversed, Concrete, Foam; Construction, Partition Reversed, Concrete;
        BuildingSurface:Detailed, Deck, Floor, {deck} Reversed, Void, , Surface, West Roof, NoSun, NoWind, , 4, 0,0,3, 0,10,3, 5,10,3, 5,0,3;
        BuildingSurface:Detailed, Top, Roof, {roof}, Void, , Outdoors, , , , , 4, 0,10,4, 0,0,4, 5,0,4, 5,10,4;")
}

#[test]
fn an_attic_is_insulated_on_both_sides_of_its_floor_and_a_plenum_at_its_roof() {
    let site = Site::embedded();
    let asked = json!({ "r_value_si": 8, "zones": ["West Room"] });
    let mut client = opened(&site, "attic.idf", under_a_void("Shell", "Partition"));
    applied(&mut client, "insulate_roofs", asked.clone());
    assert_has(
        &objects(&site, &mut client),
        &[
            "BuildingSurface:Detailed,West Roof,Ceiling,Shell R-45.43,",
            "BuildingSurface:Detailed,Deck,Floor,Shell R-45.43 Reversed,",
            "BuildingSurface:Detailed,Top,Roof,Partition,",
            "BuildingSurface:Detailed,East Roof,Roof,Shell,",
            "Construction,Shell R-45.43,Added Insulation R-9.543,Foam,Concrete",
            "Construction,Shell R-45.43 Reversed,Concrete,Foam,Added Insulation R-9.543",
        ],
    );
    let mut client = opened(&site, "plenum.idf", under_a_void("Partition", "Shell"));
    applied(&mut client, "insulate_roofs", asked);
    assert_has(
        &objects(&site, &mut client),
        &[
            "BuildingSurface:Detailed,West Roof,Ceiling,Partition,",
            "BuildingSurface:Detailed,Top,Roof,Shell R-45.43,",
            "Construction,Shell R-45.43,Foam,Added Insulation",
        ],
    );
}

#[test]
fn film_on_layered_glass_keeps_the_blind_and_the_other_windows() {
    let site = Site::embedded();
    let panes = "Construction, Glazing, Clear, Gap, Clear; Construction, Shaded, Clear, Gap, Clear, Cloth;
        WindowMaterial:Glazing, Clear, SpectralAverage, , 0.003, 0.837, 0.075, 0.075, 0.898, 0.081, 0.081;
        WindowMaterial:Gas, Gap, Air, 0.013;
        WindowMaterial:Shade, Cloth, 0.3, 0.5, 0.3, 0.5, 0.9, 0, 0.003, 0.1;
        WindowShadingControl, Drawn, West Room, 1, InteriorShade, Shaded, AlwaysOn, , , , , , , , , , Sequential, West Window;";
    let mut client =
        opened(&site, "rooms.idf", ROOMS.replace("Construction, Glazing, Double Pane;", panes));
    let reply = applied(
        &mut client,
        "add_window_film",
        json!({ "zones": ["West Room"], "shgc_reduction_percent": 50 }),
    );
    let run = client.simulate(json!({ "epw_path": CHICAGO, "design_day": true }));
    let rated = client.about("extract_envelope_summary", &run);
    for (name, side) in [("GLAZING", "before"), ("GLAZING WITH FILM", "after")] {
        let row =
            list(&rated["by_construction"]).iter().find(|row| row["construction"] == name).unwrap();
        assert_near(&reply["overall"][0][side], number(&row["u_factor"]), 0.03);
        assert_near(&reply["overall"][1][side], number(&row["shgc"]), 0.01);
    }
    assert_near(&reply["overall"][1]["after"], number(&reply["overall"][1]["before"]) / 2.0, 0.002);
    assert_has(
        &objects(&site, &mut client),
        &["WindowShadingControl,Drawn,West Room,1,InteriorShade,,AlwaysOn,,,,,Cloth,"],
    );
}
