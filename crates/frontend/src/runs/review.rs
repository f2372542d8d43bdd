//! Hands a run that has ended to the checks and the diagnosis.

use std::path::Path;

use bem_diagnosis::{BuildingType, Check, Diagnosis, Finding, Models, Subject};
use bem_document::{Document, Format};
use bem_engines::SDK_VERSION;
use bem_results::Sql;
use bem_results::units::System;
use bem_standards::{ClimateZone, Template};
use bem_weather::{Criteria, Ddy, Sources};

use super::Ended;
use super::submit::seed_name;
use crate::call::Call;
use crate::failure::Result;
use crate::weather::{SiteFiles, look_up_zone};

pub struct Review {
    pub template: Template,
    pub checks: Vec<Check>,
    pub system: System,
    /// Without these, what the model or its weather says.
    pub building_type: Option<&'static BuildingType>,
    pub climate_zone: Option<ClimateZone>,
}

impl Default for Review {
    fn default() -> Self {
        Self {
            template: Template::CURRENT,
            checks: Check::ALL.into(),
            system: System::Si,
            building_type: None,
            climate_zone: None,
        }
    }
}

pub fn review(call: &Call, ended: &Ended, sql: &Sql, asked: &Review) -> Result<Vec<Finding>> {
    let (model, osm, standards) = (ended.model(call)?, ended.osm(call)?, call.standards()?);
    let of_weather = || Some(look_up_zone(call, &ended.site_files(call)?).ok()?.0);
    let stated = || bem_hvac::equipment::climate_zone(osm.as_ref()?);
    let subject = Subject {
        sql,
        model: &model,
        osm: osm.as_ref(),
        code: standards.code(asked.template),
        system: asked.system,
        building_type: asked.building_type,
        climate_zone: asked.climate_zone.or_else(stated).or_else(of_weather),
    };
    Ok(bem_diagnosis::qaqc(&subject, &asked.checks))
}

impl Ended {
    /// A model that cannot be read may be why the run failed, so the diagnosis goes on without it.
    pub fn diagnose(&self, call: &Call) -> Result<Diagnosis> {
        let (own, engine, course) = (self.own_model(call), self.model(call).ok(), &self.run.course);
        let sql = course.has_results().then(|| self.sql()).transpose()?;
        let design_weather_c = || {
            let SiteFiles { weather, climate, .. } = self.site_files(call)?;
            let sources = Sources {
                weather: &weather,
                climate: climate.as_ref(),
                ddy: &Ddy::default(),
                stat: None,
            };
            let days = sources.choose(Criteria { heating: 99.0, cooling: 1.0 }, false)?.days;
            let dry_bulbs = || days.iter().map(|(day, _)| day.dry_bulb);
            Some([dry_bulbs().reduce(f64::min)?, dry_bulbs().reduce(f64::max)?])
        };
        Ok(bem_diagnosis::diagnose(&bem_diagnosis::Run {
            models: Models { own: own.as_ref(), engine: engine.as_ref() },
            log: &self.error_log()?.unwrap_or_default(),
            error: course.error.as_deref(),
            concerns: course.verdict.as_ref().map_or(&[], |verdict| &verdict.concerns),
            sql: sql.as_ref(),
            is_design_day_run: self.run.provenance.period == "design_day",
            weather_file: self.weather_file(call),
            design_weather_c: &design_weather_c,
        })?)
    }

    /// The user's own file, which has its DDY and STAT beside it, or else the run's copy.
    pub fn weather_file(&self, call: &Call) -> Option<&str> {
        let original = self.run.provenance.weather.as_ref().map(|weather| weather.path.as_str());
        let is_there = |path: &&str| call.roots().is_ok_and(|roots| roots.find(path).is_ok());
        original.filter(is_there).or(self.run.epw_path.as_deref())
    }

    fn site_files(&self, call: &Call) -> Option<SiteFiles> {
        SiteFiles::read(&call.roots().ok()?, self.weather_file(call)?).ok()
    }

    /// As its user has it: not translated, and with its templates.
    fn own_model(&self, call: &Call) -> Option<Document> {
        self.osm(call).ok().flatten().or_else(|| {
            let source = Path::new(&self.run.provenance.model.path);
            let seed =
                Self::document_at(call, &self.folder.join(seed_name(source)), Format::of(source)?)
                    .ok()??;
            // An older OSM's fields are not those of the schema.
            let version = seed.first("OS:Version").and_then(|it| it.get("version_identifier"));
            let is_readable =
                version.is_none_or(|it| bem_document::Version::parse(&it) == Some(SDK_VERSION));
            is_readable.then_some(seed)
        })
    }
}
