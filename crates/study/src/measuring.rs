//! What is read from one variant's results, on its worker.

use bem_results::units::KBTU_FT2_PER_MJ_M2;
use bem_results::{ErrorLog, Figures, Frequency, Rates, Span, Sql, SqlError, Verdict};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Fitted, Metric, Metrics, Step, Target, spelt};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Measuring {
    /// Without any, the cost is that of the model's tariffs.
    pub prices: Map<String, Value>,
    pub emission_factors: Map<String, Value>,
    /// Those whose series each variant returns.
    pub meters: Vec<String>,
    pub interval: Interval,
    /// The readings that a calibration fits.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target: Option<Target>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Interval {
    #[default]
    Monthly,
    Hourly,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Measured {
    pub metrics: Metrics,
    /// Reasons to doubt them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub concerns: Vec<String>,
    /// Why a metric is missing, or that a step changed nothing.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fit: Option<Fitted>,
}

/// Over the weather run, or the design days if there is none.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MeterSeries {
    pub meter: String,
    pub units: String,
    /// Of each interval: Unix seconds, as if local standard time were UTC.
    pub starts: Vec<i64>,
    pub ends: Vec<i64>,
    pub values: Vec<f64>,
}

impl Measuring {
    /// The prices and the emission factors, each if there are any.
    pub fn rates(&self) -> Result<[Option<Rates>; 2], SqlError> {
        let parse = |argument, given: &Map<String, Value>| {
            let rates = given.iter().map(|(fuel, rate)| (fuel.as_str(), spelt(rate)));
            (!given.is_empty()).then(|| Rates::parse(argument, rates)).transpose()
        };
        Ok([parse("prices", &self.prices)?, parse("emission_factors", &self.emission_factors)?])
    }

    fn frequency(&self) -> Frequency {
        if self.interval == Interval::Hourly { Frequency::Hourly } else { Frequency::Monthly }
    }

    /// The steps that make the engine report the meters.
    pub(crate) fn requests(&self) -> impl Iterator<Item = Step> {
        let fitted =
            self.target.iter().flat_map(Target::run_meters).map(|it| (it, Frequency::Hourly));
        let meters = self.meters.iter().map(|meter| (meter, self.frequency())).chain(fitted);
        meters.map(|(meter, frequency)| Step {
            name: "add_output_meter".into(),
            arguments: Map::from_iter([
                ("meter_name".into(), meter.as_str().into()),
                ("reporting_frequency".into(), frequency.name().into()),
            ]),
            ..Step::default()
        })
    }

    /// `concerns` are those found before the engine ran.
    pub fn read(
        &self,
        sql: &Sql,
        log: &ErrorLog,
        concerns: &[String],
    ) -> Result<(Measured, Vec<MeterSeries>), SqlError> {
        let (figures, mut notes) = (Figures::read(sql)?, Vec::new());
        let mut noted = |total: Result<Option<f64>, SqlError>| {
            total.unwrap_or_else(|why| {
                notes.push(why.to_string());
                None
            })
        };
        let [prices, factors] = self.rates()?;
        let cost = noted(prices.map_or_else(|| billed(sql, &figures), |it| it.total(&figures)));
        let carbon = noted(factors.map_or(Ok(None), |it| it.total(&figures)));
        let mut metrics = physical(&figures);
        set(&mut metrics, [("energy_cost", cost), ("carbon_kg", carbon)]);

        let mut series = Vec::new();
        for meter in &self.meters {
            match self.series(sql, meter)? {
                Some(own) => series.push(own),
                None => notes.push(format!("The run has no meter {meter}.")),
            }
        }
        let concerns = Verdict::new(log, Some(&figures.summary), concerns).concerns;
        let fit = self.target.as_ref().map(|target| target.fit(sql)).transpose();
        let fit = fit.map_err(|why| SqlError::Refused(why.to_string()))?;
        if let Some(Fitted { residuals, .. }) = &fit {
            metrics.set(
                Metric::misfit(),
                100.0 * residuals.iter().map(|it| it * it).sum::<f64>().sqrt(),
            );
        }
        Ok((Measured { metrics, concerns, notes, fit }, series))
    }

    fn series(&self, sql: &Sql, meter: &str) -> Result<Option<MeterSeries>, SqlError> {
        let found = sql.variables()?.iter().find(|it| {
            let is_named = it.name.eq_ignore_ascii_case(meter.trim());
            it.is_meter && it.is_sum && it.frequency == self.frequency() && is_named
        });
        let Some(variable) = found else { return Ok(None) };
        let series = sql.series(variable, &Span::default())?;
        let times = |end: usize| {
            series.points.iter().map(|it| it.time.unix_milliseconds()[end] / 1000).collect()
        };
        Ok(Some(MeterSeries {
            meter: variable.name.clone(),
            starts: times(0),
            ends: times(1),
            values: series.points.iter().map(|point| point.value).collect(),
            units: series.units.clone(),
        }))
    }
}

fn set<const N: usize>(metrics: &mut Metrics, values: [(&str, Option<f64>); N]) {
    for (name, value) in values {
        let metric = Metric::named(name).expect("these are in the list of metrics");
        value.into_iter().for_each(|value| metrics.set(metric, value));
    }
}

fn physical(figures: &Figures) -> Metrics {
    let (summary, mut metrics) = (&figures.summary, Metrics::default());
    let (energy, unmet) = (summary.energy.as_ref(), summary.unmet);
    let kilowatts = |peak: &Option<bem_results::Peak>| peak.as_ref().map(|it| it.watts / 1e3);
    let values = [
        ("total_site_energy_GJ", energy.map(|it| it.total_site_gj)),
        ("net_site_energy_GJ", energy.map(|it| it.net_site_gj)),
        ("eui_MJ_m2", summary.eui()),
        ("eui_kBtu_ft2", summary.eui().map(|eui| eui * KBTU_FT2_PER_MJ_M2)),
        ("peak_electricity_kW", figures.peak_electricity_w.map(|watts| watts / 1e3)),
        ("peak_cooling_load_kW", kilowatts(&figures.peaks.cooling)),
        ("peak_heating_load_kW", kilowatts(&figures.peaks.heating)),
        ("unmet_hours", unmet.map(|it| it.occupied)),
        ("unmet_hours_heating", unmet.map(|it| it.occupied_heating)),
        ("unmet_hours_cooling", unmet.map(|it| it.occupied_cooling)),
        ("water_m3", energy.map(|_| figures.end_uses.total.water_m3)),
        ("floor_area_m2", Some(summary.total_area_m2)),
        ("hours_simulated", Some(summary.simulated.weather_hours)),
    ];
    set(&mut metrics, values);
    let fuels = figures.end_uses.total.fuels_gj.iter().map(|(fuel, gj)| (fuel, *gj));
    let uses = figures.end_uses.uses.iter().map(|it| (&it.name, it.total_gj()));
    for (title, gj) in fuels.chain(uses).filter(|_| energy.is_some()) {
        Metric::part_titled(title).into_iter().for_each(|metric| metrics.set(metric, gj));
    }
    metrics
}

/// What the model's tariffs charge, if it has any. A total that lacks a fuel would favour the
/// variants that switch to it, so there is none.
fn billed(sql: &Sql, figures: &Figures) -> Result<Option<f64>, SqlError> {
    let table = sql.table("Economics Results Summary Report", "Annual Cost")?;
    let Some(costs) = table.row("Cost").filter(|_| figures.summary.simulated.has_weather()) else {
        return Ok(None);
    };
    let cost = |titles: &[&str]| titles.iter().find_map(|it| costs.number(it)).unwrap_or(0.0);
    let is_billed = |fuel: &str| match fuel {
        "Electricity" => cost(&["Electricity", "Electric"]) != 0.0,
        "Natural Gas" => cost(&["Natural Gas", "Gas"]) != 0.0,
        _ => cost(&["Other"]) != 0.0,
    };
    let (billed, free): (Vec<_>, Vec<_>) =
        figures.end_uses.total.fuels_gj.iter().partition(|(fuel, _)| is_billed(fuel));
    match (billed.is_empty(), free.first()) {
        (true, _) => Ok(None),
        (false, None) => Ok(costs.number("Total")),
        (false, Some((fuel, _))) => Err(SqlError::Refused(format!(
            "The model's tariffs charge nothing for {fuel}, so energy_cost is left out. Give prices."
        ))),
    }
}
