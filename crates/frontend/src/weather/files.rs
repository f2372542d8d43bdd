//! An EPW, with the DDY and STAT files of its name.

use bem_weather::{Climate, Ddy, Epw, Place, Stat};

use crate::failure::{Failure, Result};
use crate::roots::{Confined, Roots};
use crate::staging::read_weather;

/// The largest published ones take 200 kB.
const MAX_BYTES: u64 = 5_000_000;

pub struct SiteFiles {
    pub path: Confined,
    pub weather: Epw,
    /// `None` for less than a year.
    pub climate: Option<Climate>,
    pub ddy: Option<(Confined, Ddy)>,
    pub stat: Option<(Confined, Stat)>,
    pub warnings: Vec<String>,
}

impl SiteFiles {
    pub fn read(roots: &Roots, epw: &str) -> Result<Self> {
        let path = roots.find_weather(epw)?;
        let (_, weather) = read_weather(&path)?;
        let climate = Climate::of(&weather);
        let mut files =
            Self { path, weather, climate, ddy: None, stat: None, warnings: Vec::new() };
        if let Some(path) = files.beside(roots, "stat") {
            // Nothing in it is needed, as the EPW can stand in.
            match path.read(MAX_BYTES).map(|bytes| Stat::parse(&bytes)) {
                Ok(Ok(stat)) if files.is_far(&path, stat.place, "was not used") => {}
                Ok(Ok(stat)) => files.stat = Some((path, stat)),
                Ok(Err(error)) => {
                    files.warnings.push(format!("{} {error}.", path.path().display()))
                }
                Err(failure) => files.warnings.push(failure.message),
            }
        }
        Ok(files)
    }

    /// The one that is given, or else the EPW's own.
    pub fn read_ddy(&mut self, roots: &Roots, given: Option<&str>) -> Result<()> {
        let named =
            given.map(|given| roots.find(given).map_err(|failure| failure.about("The DDY file")));
        let Some(path) = named.transpose()?.or_else(|| self.beside(roots, "ddy")) else {
            return Ok(());
        };
        let unreadable =
            |why: String| Failure::new(format!("The DDY file {} {why}.", path.path().display()));
        let ddy =
            Ddy::parse(path.read(MAX_BYTES)?).map_err(|error| unreadable(error.to_string()))?;
        if ddy.days.is_empty() && given.is_some() {
            let why = ddy.unusable.first().map(|(name, why)| format!(": {name:?} {why}"));
            return Err(unreadable(format!(
                "has no usable SizingPeriod:DesignDay{}. Give another, or leave ddy_file out",
                why.unwrap_or_default()
            )));
        }
        let outcome = if given.is_some() { "was used as you asked" } else { "was not used" };
        let is_far = ddy.place.is_some_and(|place| self.is_far(&path, place, outcome));
        self.ddy = (given.is_some() || !is_far).then_some((path, ddy));
        Ok(())
    }

    fn beside(&self, roots: &Roots, extension: &str) -> Option<Confined> {
        roots.in_any_case(&self.path.path().with_extension(extension))
    }

    /// Warns of a file that is for another place than the EPW.
    fn is_far(&mut self, file: &Confined, place: Place, outcome: &str) -> bool {
        let station = self.weather.location.place();
        if station.is_near(place) {
            return false;
        }
        self.warnings.push(format!(
            "{} is for a place {:.0} km from the weather's station, and {outcome}.",
            file.path().display(),
            station.kilometres_to(place)
        ));
        true
    }
}
