//! The tables of ASHRAE 90.1, against values from the standard's own pages.

use bem_document::units::{BTU_PER_HOUR, CFM, HORSEPOWER, TON};
use bem_standards::{Burner, Chiller, ClimateZone, Dx, Element, Occupancy, Rating, Template};

use crate::fixtures::*;

fn zone(name: &str) -> ClimateZone {
    ClimateZone::parse(name).unwrap()
}

#[track_caller]
fn assert_rated(rating: Rating, stated: &str, value: f64) {
    assert_eq!(rating.stated, stated);
    assert_near(&json!(rating.value), value, 0.005);
}

#[test]
fn minimums_follow_edition_size_and_kind() {
    let standards = engines().standards(&|_| {}).unwrap();
    let code = |name| standards.code(Template::parse(name).unwrap());
    let (now, baseline, kbtuh) =
        (code("ASHRAE 90.1 2019"), code("appendix g"), 1000.0 * BTU_PER_HOUR);

    // Section 11.5.2(c): 7.84e-8 × 11 × 100,000 + 0.338 × 11, and -0.0076 × 14² + 0.3796 × 14.
    assert_rated(now.dx_cooling(Dx::AirConditioner, 100.0 * kbtuh).unwrap(), "11 EER", 3.804);
    assert_rated(now.dx_cooling(Dx::AirConditioner, 40.0 * kbtuh).unwrap(), "14 SEER", 3.825);
    assert_eq!(
        now.dx_cooling(Dx::AirConditionerWithElectricHeat, 100.0 * kbtuh).unwrap().stated,
        "11.2 EER"
    );
    assert_eq!(now.dx_cooling(Dx::Ptac, 10.0 * kbtuh).unwrap().stated, "11.00 EER");
    assert_eq!(now.dx_heating(Dx::HeatPump, 100.0 * kbtuh).unwrap().stated, "3.3 COP");
    assert_eq!(code("2022").dx_heating(Dx::HeatPump, 100.0 * kbtuh).unwrap().stated, "3.4 COP");
    assert_rated(baseline.dx_cooling(Dx::AirConditioner, 800.0 * kbtuh).unwrap(), "3.6 COPnf", 3.6);
    assert_rated(baseline.boiler(Burner::Gas, 1000.0 * kbtuh).unwrap(), "0.75 Et", 0.75);
    assert_rated(now.boiler(Burner::Gas, 4000.0 * kbtuh).unwrap(), "0.82 Ec", 0.813);
    assert_rated(now.chiller(Chiller::Screw, 200.0 * TON).unwrap(), "0.66 kW/ton", 5.329);
    // The package's last class ends at 400 tons, and the standard's has no end.
    assert_rated(
        baseline.chiller(Chiller::Centrifugal, 700.0 * TON).unwrap(),
        "0.576 kW/ton",
        6.106,
    );
    assert_rated(baseline.motor(8.0 * HORSEPOWER).unwrap(), "0.895 at 10 hp", 0.895);
    assert_eq!(now.tower().unwrap().source, "90.1-2019 Table 6.8.1-7");
    assert_mentions(Template::parse("90.1-2020").unwrap_err(), &["90.1-2016", "90.1-PRM-2019"]);
}

#[test]
fn climate_decides_on_economizers_recovery_and_the_envelope() {
    let standards = engines().standards(&|_| {}).unwrap();
    let (now, baseline) = (standards.code(Template::CURRENT), standards.code(Template::APPENDIX_G));
    let required = |name| baseline.economizer(zone(name)).unwrap().required_from_w.is_some();
    assert_eq!(["2A", "2B", "4A", "5A", "8"].map(required), [false, true, false, true, true]);
    assert_near(&json!(baseline.economizer(zone("5B")).unwrap().high_limit_c), 23.89, 0.01);

    let recovery = |cfm: f64, share: f64| {
        baseline.energy_recovery(zone("5A"), cfm * CFM, cfm * CFM * share, false).unwrap()
    };
    assert_eq!(
        [recovery(5100.0, 0.75), recovery(5100.0, 0.65), recovery(4900.0, 1.0)],
        [Some(0.5), None, None]
    );

    let walls = now.envelope(zone("5A"), Element::Wall, Occupancy::Nonresidential).unwrap();
    let steel = walls.iter().find(|it| it.kind == "SteelFramed").unwrap();
    assert_near(&json!(steel.u_factor), 0.055 * 5.678, 0.001);
    let office =
        now.building_lighting().unwrap().into_iter().find(|it| it.name == "Office").unwrap();
    assert_near(&json!(office.w_per_m2), 0.64 * 10.764, 0.001);
}

#[test]
fn every_edition_rates_the_equipment_that_we_build() {
    let standards = engines().standards(&|_| {}).unwrap();
    let editions = Template::YEARS.map(|year| Template::parse(&year.to_string()).unwrap());
    for template in editions.into_iter().chain([Template::APPENDIX_G]) {
        let code = standards.code(template);
        for watts in [1e3, 3e3, 2e4, 5e4, 3e5, 2e6, 1e8] {
            let cops = [Dx::AirConditioner, Dx::HeatPump, Dx::Ptac, Dx::Pthp]
                .map(|kind| code.dx_cooling(kind, watts));
            let heating = [Dx::HeatPump, Dx::Pthp].map(|kind| code.dx_heating(kind, watts));
            let chillers =
                [Chiller::Screw, Chiller::Centrifugal].map(|kind| code.chiller(kind, watts));
            for cop in cops.into_iter().chain(heating).chain(chillers) {
                assert!(
                    (2.9..6.5).contains(&cop.as_ref().unwrap().value),
                    "{template} {watts}: {cop:?}"
                );
            }
            for share in [
                code.boiler(Burner::Gas, watts),
                code.furnace(Burner::Gas, watts),
                code.motor(watts),
            ] {
                assert!(
                    (0.74..0.97).contains(&share.as_ref().unwrap().value),
                    "{template} {watts}: {share:?}"
                );
            }
            for kind in [Chiller::AirCooled, Chiller::Screw, Chiller::Centrifugal] {
                let [.., by_load] = code.chiller_curves(kind, watts).unwrap();
                let coefficients = &by_load.values[..by_load.values.len() - 2];
                assert_near(&json!(coefficients.iter().sum::<f64>()), 1.0, 0.02);
            }
        }
    }
}
