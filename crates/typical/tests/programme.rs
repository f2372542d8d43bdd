//! The loads and services of every type and edition, without the engine.

use std::env;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use bem_building::contents::{Timetable, place_of, space_type};
use bem_building::{new_model, spaces};
use bem_document::units::{CFM, SQUARE_FOOT};
use bem_document::{Document, Format, Object, Schema};
use bem_engines::{EngineSettings, Engines, SDK_VERSION};
use bem_hvac::equipment::{Cooling, Heating};
use bem_standards::{ClimateZone, Code, Standards, Template};
use bem_typical::BuildingType::{self, *};
use bem_typical::massing::Bar;
use bem_typical::programme::Conditioning::{HeatedOnly, Unconditioned};
use bem_typical::programme::{self, LightingTable, find, mix, outdoor_air, prototype_area_m2};
use bem_typical::usage::Usage;
use bem_typical::{Assumptions, Context, services};

static DATA: LazyLock<(Arc<Schema>, Arc<Standards>)> = LazyLock::new(|| {
    let engines_dir = env::var_os("OSMCP_ENGINES_DIR").map(PathBuf::from);
    let engines = Engines::new(EngineSettings { engines_dir, ..Default::default() }).unwrap();
    (engines.osm_schema(&|_| {}).unwrap(), engines.standards(&|_| {}).unwrap())
});

fn code(year: u16) -> Code<'static> {
    DATA.1.code(Template::parse(&year.to_string()).unwrap())
}

fn context(building_type: BuildingType, year: u16) -> Context<'static> {
    Context {
        building_type,
        code: code(year),
        climate_zone: ClimateZone::Ashrae(5, Some('B')),
        heating: Heating::NaturalGas,
        cooling: Cooling::Electricity,
        water_heating: None,
    }
}

fn bar(building_type: BuildingType, scale: f64) -> Document {
    let (storeys, basements) = match building_type {
        SecondarySchool => (2.0, 0),
        MediumOffice | Outpatient => (3.0, 0),
        SmallHotel | MidriseApartment => (4.0, 0),
        Hospital => (5.0, 1),
        LargeHotel => (6.0, 1),
        HighriseApartment => (10.0, 0),
        LargeOffice => (12.0, 1),
        _ => (1.0, 0),
    };
    let area = prototype_area_m2(building_type) * scale;
    let mut model = new_model(Format::Osm, DATA.0.clone(), &SDK_VERSION.to_string()).unwrap();
    let bar = Bar { storeys, basements, ..Bar::new(building_type, area) };
    bar.build(&mut model, &mut Assumptions::default()).unwrap();
    model
}

fn furnish(model: &mut Document, context: &Context) -> Assumptions {
    let mut assumed = Assumptions::default();
    for step in [
        programme::add_loads,
        programme::add_thermostats,
        services::add_equipment,
        services::add_exterior_lights,
        services::add_hot_water,
    ] {
        let done = step(model, context, &mut assumed);
        done.unwrap_or_else(|it| {
            panic!("{} {}: {}", context.building_type, context.code.template, it.0)
        });
    }
    assumed
}

fn built(building_type: BuildingType, year: u16) -> Document {
    let mut model = bar(building_type, 1.0);
    furnish(&mut model, &context(building_type, year));
    model
}

/// A year's full-load hours, with ten weekdays as holidays.
fn hours(schedule: Object) -> f64 {
    let year = Timetable::of(schedule, 2023).unwrap();
    let sum = |day: &[f64; 24]| day.iter().sum::<f64>();
    year.dates.iter().map(sum).sum::<f64>() + 10.0 * (sum(&year.special[0]) - sum(&year.dates[1]))
}

fn definition(load: Object) -> Object {
    load.target_at(2).unwrap()
}

/// Of the loads of a type that are given by floor area.
fn gigajoules(model: &Document, type_name: &str) -> f64 {
    let all = spaces(model);
    let energy = |load: Object| {
        let place = place_of(load).unwrap().id;
        let own = all.iter().filter(|it| space_type(it.object).is_some_and(|it| it.id == place));
        let area: f64 = own.map(|it| it.size().floor_area_m2.unwrap() * it.multiplier).sum();
        let density = definition(load).number("watts_per_space_floor_area").unwrap();
        area * density * hours(load.target("schedule_name").unwrap()) * 3.6e-6
    };
    model.of_type(type_name).map(energy).sum()
}

fn exterior_gigajoules(model: &Document, type_name: &str) -> f64 {
    let energy = |load: Object| {
        let watts = definition(load).number("design_level").unwrap();
        watts * hours(load.target("schedule_name").unwrap()) * 3.6e-6
    };
    model.of_type(type_name).map(energy).sum()
}

#[track_caller]
fn assert_near(value: f64, wanted: f64, share: f64, what: impl std::fmt::Display) {
    assert!((value - wanted).abs() <= share * wanted, "{what}: {value} is not near {wanted}");
}

#[test]
fn shares_add_up_and_every_space_type_resolves_in_every_edition() {
    for building_type in BuildingType::ALL {
        assert_near(mix(building_type).iter().map(|it| it.share).sum(), 1.0, 1e-9, building_type);
    }
    for year in Template::YEARS {
        let table = LightingTable::of(code(year)).unwrap();
        for share in BuildingType::ALL.into_iter().flat_map(mix) {
            let lighting = table.lighting(share).unwrap();
            assert!((3.0..30.0).contains(&lighting.w_m2), "{year} {share:?} {lighting:?}");
            let air = outdoor_air(code(year), share).unwrap();
            // A zone with no rate is a severe error on a multizone system.
            let has_no_air = matches!(share.conditioning, HeatedOnly | Unconditioned);
            assert!(has_no_air || air.per_m2 > 0.0, "{year} {share:?}");
        }
    }
}

#[test]
fn lighting_power_and_outdoor_air_are_the_standards() {
    for (building_type, name, w_per_ft2) in [
        (SmallOffice, "Office", [1.0, 1.0, 0.9, 0.82, 0.79, 0.64, 0.62]),
        (SmallOffice, "ClosedOffice", [1.1, 1.1, 1.1, 1.11, 0.93, 0.74, 0.66]),
        (SmallOffice, "OpenOffice", [1.1, 1.1, 0.98, 0.98, 0.81, 0.61, 0.56]),
        (SmallOffice, "Corridor", [0.5, 0.5, 0.66, 0.66, 0.66, 0.41, 0.44]),
        (SmallOffice, "Storage", [0.8, 0.8, 0.63, 0.63, 0.46, 0.38, 0.35]),
        (SmallOffice, "Lobby", [1.3, 1.3, 0.9, 0.9, 1.0, 0.84, 0.8]),
        (PrimarySchool, "Classroom", [1.4, 1.4, 1.24, 1.24, 0.92, 0.71, 0.72]),
        (PrimarySchool, "Cafeteria", [0.9, 0.9, 0.65, 0.65, 0.63, 0.4, 0.36]),
        (RetailStandalone, "Retail", [1.7, 1.7, 1.68, 1.44, 1.22, 1.05, 0.85]),
        (Warehouse, "Bulk", [0.9, 0.9, 0.58, 0.58, 0.35, 0.33, 0.33]),
        (Warehouse, "Fine", [1.4, 1.4, 0.95, 0.95, 0.69, 0.69, 0.69]),
        (LargeHotel, "GuestRoom", [1.1, 1.1, 1.11, 0.91, 0.77, 0.41, 0.41]),
        (Hospital, "OperatingRoom", [2.2, 2.2, 1.89, 2.48, 2.17, 2.26, 2.31]),
        (Hospital, "NurseStation", [1.0, 1.0, 0.87, 0.71, 0.81, 1.17, 1.07]),
        (Hospital, "Corridor", [1.0, 1.0, 0.89, 0.99, 0.92, 0.71, 0.61]),
    ] {
        let share = find(building_type, name).unwrap();
        for (year, wanted) in Template::YEARS.into_iter().zip(w_per_ft2) {
            let lighting = LightingTable::of(code(year)).unwrap().lighting(share).unwrap();
            assert_near(lighting.w_m2 * SQUARE_FOOT, wanted, 1e-9, format!("{name} {year}"));
        }
    }
    for (building_type, name, per_person, per_ft2) in [
        (MediumOffice, "Office", 5.0, 0.06),
        (PrimarySchool, "Classroom", 10.0, 0.12),
        (FullServiceRestaurant, "Dining", 7.5, 0.18),
        (FullServiceRestaurant, "Kitchen", 7.5, 0.12),
    ] {
        for year in [2004, 2022] {
            let air = outdoor_air(code(year), find(building_type, name).unwrap()).unwrap();
            assert_near(air.per_person / CFM, per_person, 1e-9, name);
            assert_near(air.per_m2 * SQUARE_FOOT / CFM, per_ft2, 1e-9, name);
        }
    }
}

/// The figures are from a year's run of each prototype. Equipment includes elevators.
#[test]
fn equipment_uses_what_the_prototypes_does() {
    for (building_type, electric, gas) in [
        (SmallOffice, 48.3, 0.0),
        (MediumOffice, 750.1, 0.0),
        (LargeOffice, 16_632.0, 0.0),
        (SmallHotel, 557.7, 421.5),
        (LargeHotel, 2620.4, 1788.8),
        (Warehouse, 136.5, 0.0),
        (RetailStandalone, 194.3, 0.0),
        (RetailStripmall, 128.2, 0.0),
        (QuickServiceRestaurant, 252.1, 477.2),
        (FullServiceRestaurant, 435.7, 469.8),
        (Hospital, 9470.9, 2792.0),
        (PrimarySchool, 1124.6, 361.0),
        (MidriseApartment, 511.1, 0.0),
        (Outpatient, 1829.4, 188.4),
        (SecondarySchool, 2371.6, 544.5),
        (HighriseApartment, 1130.8, 0.0),
    ] {
        let model = built(building_type, 2019);
        let elevators = exterior_gigajoules(&model, "OS:Exterior:FuelEquipment");
        assert_near(
            gigajoules(&model, "OS:ElectricEquipment") + elevators,
            electric,
            0.04,
            building_type,
        );
        assert_near(gigajoules(&model, "OS:GasEquipment"), gas, 0.04, building_type);
    }
}

#[test]
fn every_type_is_furnished_in_every_edition_and_the_later_use_less_light() {
    for building_type in BuildingType::ALL {
        let bare = bar(building_type, 1.0);
        let light = Template::YEARS.map(|year| {
            let mut model = bare.clone();
            let assumed = furnish(&mut model, &context(building_type, year));
            assert!(serde_json::to_string(&assumed).unwrap().len() < 2500, "{assumed:?}");
            assert_eq!(model.count("OS:PlantLoop"), 1);
            [gigajoules(&model, "OS:Lights"), exterior_gigajoules(&model, "OS:Exterior:Lights")]
        });
        assert!(light.is_sorted_by(|old, new| new[1] <= old[1]), "{building_type} {light:?}");
        // The standard raised some rooms' allowances from one edition to the next, but not over three.
        assert!(light.windows(4).all(|it| it[3][0] < it[0][0]), "{building_type} {light:?}");
    }
}

#[test]
fn controls_come_with_the_edition_that_asks_for_them() {
    let kinds = |year| {
        let model = built(MediumOffice, year);
        let kind = |it: Object| it.get("lighting_control_type").unwrap().into_owned();
        model.of_type("OS:Daylighting:Control").map(kind).collect::<Vec<_>>()
    };
    assert!(kinds(2007).is_empty());
    // Four facades on three storeys.
    assert_eq!(kinds(2010), ["Stepped"; 12]);
    assert_eq!(kinds(2019), ["Continuous/Off"; 12]);
    let secondaries = |year| {
        let school = built(PrimarySchool, year);
        let zones = school.of_type("OS:ThermalZone");
        zones.filter(|it| it.target("secondary_daylighting_control_name").is_some()).count()
    };
    assert!(secondaries(2010) < secondaries(2013));
    let flats = built(MidriseApartment, 2019);
    for control in flats.of_type("OS:Daylighting:Control") {
        let usage = Usage::of_space(control.target("space_name").unwrap()).unwrap();
        assert_eq!(usage.share.space_type, "Office");
    }

    let leakage = |year| {
        let model = built(SmallOffice, year);
        let mut all = model.of_type("OS:SpaceInfiltration:DesignFlowRate");
        all.find_map(|it| it.number("flow_per_exterior_surface_area")).unwrap()
    };
    assert_near(leakage(2007), 0.001_024, 0.001, "without an air barrier");
    assert_near(leakage(2010), 0.000_569, 0.001, "with one");
}

#[test]
fn setpoints_recover_before_opening() {
    let model = built(SmallOffice, 2019);
    let thermostat = model.of_type("OS:ThermostatSetpoint:DualSetpoint").next().unwrap();
    let heating = thermostat.target("heating_setpoint_temperature_schedule_name").unwrap();
    let [sunday, monday, ..] = Timetable::of(heating, 2023).unwrap().dates[..] else { panic!() };
    for (value, wanted) in monday[3..8].iter().zip([15.6, 17.4, 19.3, 21.1, 21.1]) {
        assert_near(*value, wanted, 1e-9, "Monday");
    }
    sunday.iter().for_each(|value| assert_near(*value, 15.6, 1e-9, "Sunday"));
}

#[test]
fn a_water_heater_meets_its_peak_at_any_size_and_with_any_fuel() {
    for (scale, fuel, efficiency) in [
        (0.1, Heating::Electricity, 1.0),
        (0.1, Heating::NaturalGas, 0.8),
        (1.0, Heating::District, 1.0),
        (20.0, Heating::NaturalGas, 0.8),
    ] {
        let mut model = bar(HighriseApartment, scale);
        furnish(
            &mut model,
            &Context { water_heating: Some(fuel), ..context(HighriseApartment, 2019) },
        );
        let heater = model.of_type("OS:WaterHeater:Mixed").next().unwrap();
        // The prototype's fixtures draw 1,041 L/h in the busiest hour, here heated by 56 K.
        let peak_w = 1041.0 * scale / 3600.0 * 4180.0 * 56.0;
        let output_w = heater.number("heater_maximum_capacity").unwrap();
        assert!((peak_w..peak_w * 1.2 + 25_000.0).contains(&output_w), "{scale} {output_w}");
        assert_near(heater.number("heater_thermal_efficiency").unwrap(), efficiency, 0.02, scale);
        assert!(heater.get("heater_fuel_type").unwrap().starts_with(fuel.name()));
    }
}

#[test]
fn a_second_pass_adds_nothing() {
    let mut model = built(SecondarySchool, 2019);
    let objects = model.objects().count();
    furnish(&mut model, &context(SecondarySchool, 2019));
    assert_eq!(model.objects().count(), objects);
}

#[test]
fn a_few_raised_rooms_get_no_elevator() {
    let has_elevators = |storeys| {
        let mut model = new_model(Format::Osm, DATA.0.clone(), &SDK_VERSION.to_string()).unwrap();
        let bar = Bar { storeys, ..Bar::new(MediumOffice, 5000.0) };
        bar.build(&mut model, &mut Assumptions::default()).unwrap();
        furnish(&mut model, &context(MediumOffice, 2019));
        model.count("OS:Exterior:FuelEquipment") > 0
    };
    assert_eq!([1.0, 1.08, 1.5].map(has_elevators), [false, false, true]);
}
