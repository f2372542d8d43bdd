//! The lighting power and the controls that an edition asks of a kind of room.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use bem_document::units::SQUARE_FOOT;
use bem_document::{Rejected, reject};
use bem_standards::{Code, Row, Standards, Table, Template};
use serde::Deserialize;

use super::Share;
use super::prototype::parsed;

/// An entry of `data/lighting.toml`.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Listing {
    rows: Vec<String>,
    controls: Vec<String>,
    lux: Option<u16>,
    w_m2: Vec<(u16, f64)>,
}

static LISTINGS: LazyLock<BTreeMap<String, Listing>> =
    LazyLock::new(|| parsed(include_str!("../../data/lighting.toml")));

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lighting {
    pub w_m2: f64,
    /// On merchandise, besides.
    pub display_w_m2: f64,
    pub has_sensors: bool,
    /// The illuminance that controls aim for, by windows and under skylights.
    pub sidelit_lux: Option<u16>,
    pub toplit_lux: Option<u16>,
}

/// An edition's table, with each row's label in lower case.
pub struct LightingTable<'a> {
    standards: &'a Standards,
    year: u16,
    table: std::sync::Arc<Table>,
    labels: Vec<String>,
}

impl<'a> LightingTable<'a> {
    pub fn of(code: Code<'a>) -> Result<Self, Rejected> {
        Self::of_year(code.standards, code.template.year())
    }

    fn of_year(standards: &'a Standards, year: u16) -> Result<Self, Rejected> {
        let table = standards.table(&format!("level_3_lighting_90_1_{year}"))?;
        let label = |row: Row| {
            let method = if row.text("method") == "BA" { "building " } else { "" };
            let [first, second] = ["lighting_primary_space_type", "lighting_secondary_space_type"]
                .map(|it| row.text(it));
            format!("{method}{first} {second}").to_lowercase()
        };
        Ok(Self { standards, year, labels: table.rows().map(label).collect(), table })
    }

    /// By name, as the package's own links by position miss their rows in several editions.
    fn row(&self, choices: &[String]) -> Result<Row<'_>, Rejected> {
        let find = |words: &String| {
            let fits = |label: &str| {
                label.starts_with("building") == words.starts_with("building")
                    && words.split(' ').all(|word| label.contains(word))
            };
            let rows = self.labels.iter().zip(self.table.rows()).filter(|(label, _)| fits(label));
            rows.min_by_key(|(label, _)| label.len())
        };
        match choices.iter().find_map(find) {
            Some((_, row)) => Ok(row),
            None => {
                reject!("90.1-{} has no lighting power for {}.", self.year, choices.join(" or "))
            }
        }
    }

    fn w_m2(&self, listing: &Listing) -> Result<f64, Rejected> {
        if let Some((_, own)) = listing.w_m2.iter().rfind(|(from, _)| *from <= self.year) {
            return Ok(*own);
        }
        Ok(self.row(&listing.rows)?.number("lighting_power_density").unwrap_or(0.0) / SQUARE_FOOT)
    }

    pub fn lighting(&self, share: &Share) -> Result<Lighting, Rejected> {
        let listing = &LISTINGS[share.lighting];
        let (w_m2, display_w_m2) = (self.w_m2(listing)?, self.display_w_m2(share)?);
        let controls = if listing.controls.is_empty() { &listing.rows } else { &listing.controls };
        if controls.is_empty() {
            return Ok(Lighting { w_m2, display_w_m2, ..Lighting::default() });
        }
        let row = self.row(controls)?;
        let lux = |from| {
            let column = format!("automatic_daylight_responsive_controls_for_{from}lighting");
            listing.lux.filter(|_| row.text(&column) == "REQ")
        };
        // Where the standard leaves a choice between sensors and a clock, the prototypes have sensors.
        let asks = |column| !row.text(column).is_empty();
        Ok(Lighting {
            w_m2,
            display_w_m2,
            has_sensors: asks("automatic_partial_off") || asks("automatic_full_off"),
            sidelit_lux: lux("side"),
            toplit_lux: lux("top"),
        })
    }

    /// It falls with the allowance. A shop adds none because a later edition allows more.
    fn display_w_m2(&self, share: &Share) -> Result<f64, Rejected> {
        if share.display_w_m2 == 0.0 {
            return Ok(0.0);
        }
        let allowed = |year| Self::of_year(self.standards, year)?.w_m2(&LISTINGS["display"]);
        let mut years = Template::YEARS.into_iter().filter(|year| *year <= self.year);
        let least =
            years.try_fold(f64::MAX, |least, year| allowed(year).map(|it| it.min(least)))?;
        Ok(share.display_w_m2 * least / allowed(2019)?)
    }
}
