//! Finds weather stations by name, WMO number or distance.

mod index;

use bem_document::{Rejected, clipped, did_you_mean, reject};

use self::index::Entry;
pub use self::index::{Station, WEATHER_SITE, pack_stations};
use crate::{ClimateZone, Place};

/// Words as people type them, and as the list spells them.
const SPELLINGS: [(&str, &str); 11] = [
    ("airport", "ap"),
    ("international", "intl"),
    ("regional", "rgnl"),
    ("municipal", "muni"),
    ("saint", "st"),
    ("fort", "ft"),
    ("mount", "mt"),
    ("us", "usa"),
    ("uk", "gbr"),
    ("uae", "are"),
    ("turkey", "turkiye"),
];
const MOST_WORDS: usize = 20;
/// Stations that answer to one name and lie further apart are not of one city.
const CITY_KM: f64 = 200.0;

/// What a station must have. With `near` the nearest come first, and otherwise the best named.
#[derive(Default)]
pub struct Query<'a> {
    /// A name, perhaps with its state or country, or a WMO number.
    pub text: Option<&'a str>,
    pub country: Option<&'a str>,
    pub state: Option<&'a str>,
    pub near: Option<Place>,
}

pub struct Hit {
    pub station: Station,
    pub matched: Option<Match>,
    pub kilometres: Option<f64>,
}

#[derive(Clone, Copy)]
pub struct Match {
    /// From 0 to 1.
    pub score: f64,
    pub field: &'static str,
}

/// With its rank, in which less is better, and its distance.
type Ranked<'a> = (f64, Entry<'a>, Option<Match>, Option<f64>);

/// The output of [`pack_stations`].
pub struct Stations(pub String);

impl Stations {
    /// The first `most`, and how many there are.
    pub fn search(&self, query: &Query, most: usize) -> Result<(Vec<Hit>, usize), Rejected> {
        let text = query.text.map(|text| words(&clipped(text, 200)));
        if text.as_ref().is_some_and(|words| words.is_empty() || words.len() > MOST_WORDS) {
            reject!(
                "The query must have from 1 to {MOST_WORDS} words: a place's name or a WMO number."
            );
        }
        let in_country = self.region("country", query.country, |entry| entry.country)?;
        let in_state = self.region("state", query.state, |entry| entry.state)?;
        let entries = Entry::all(&self.0).filter(|entry| in_country(entry) && in_state(entry));
        let found = entries.filter_map(|entry| {
            let matched = match &text {
                Some(words) => Some(judge(&entry, words)?),
                None => None,
            };
            let kilometres = query.near.and_then(|near| Some(near.kilometres_to(entry.place()?)));
            let rank = kilometres.or(matched.map(|matched| -matched.score)).unwrap_or_default();
            Some((rank, entry, matched, kilometres))
        });
        let mut found: Vec<_> = found.collect();
        // Among equals, a city's main airport has the best record. Numbers that end in 0 are the
        // WMO's own.
        let standing = |Entry { name, wmo, .. }: &Entry| {
            (
                !name.contains(" intl"),
                !name.split(' ').any(|word| word == "ap"),
                !wmo.ends_with('0'),
            )
        };
        let order = |(rank, one, ..): &Ranked, (other_rank, other, ..): &Ranked| {
            let by_standing = || {
                (standing(one), one.wmo, one.name).cmp(&(standing(other), other.wmo, other.name))
            };
            rank.total_cmp(other_rank).then_with(by_standing)
        };
        let count = found.len();
        if most < count {
            found.select_nth_unstable_by(most, order);
            found.truncate(most);
        }
        found.sort_unstable_by(order);
        let hits = found.iter().filter_map(|&(_, entry, matched, kilometres)| {
            Some(Hit { station: entry.station()?, matched, kilometres })
        });
        Ok((hits.collect(), count))
    }

    /// The best match, unless the words could as well mean another city.
    pub fn only(&self, query: &Query) -> Result<Station, Rejected> {
        let (hits, _) = self.search(query, 50)?;
        let text = clipped(query.text.unwrap_or_default(), 200);
        let Some(best) = hits.first() else {
            reject!(
                "A weather station for {text:?} was not found.{} search_weather_stations finds the \
                 nearest to a latitude and longitude.",
                self.suggest(&text)
            );
        };
        let score = |hit: &Hit| hit.matched.map(|matched| matched.score);
        let mut cities = vec![&best.station];
        for hit in hits.iter().filter(|hit| score(hit) == score(best)) {
            if cities.iter().all(|city| city.place().kilometres_to(hit.station.place()) > CITY_KM) {
                cities.push(&hit.station);
            }
        }
        if cities.len() > 1 {
            let named = |it: &&Station| {
                format!("{}, {}, {} (WMO {})", it.city, it.state, it.country, it.wmo)
            };
            reject!(
                "{text:?} could mean several places: {}. Add country or state, or give wmo.",
                cities.iter().take(6).map(named).collect::<Vec<_>>().join("; ")
            );
        }
        Ok(best.station.clone())
    }

    /// ` Did you mean chicago?`, or nothing.
    pub fn suggest(&self, text: &str) -> String {
        let name = words(&clipped(text.split(',').next().unwrap_or_default(), 200));
        let beginning =
            |entry: Entry| entry.name.split(' ').take(name.len()).collect::<Vec<_>>().join(" ");
        let mut names: Vec<_> = Entry::all(&self.0).map(beginning).collect();
        names.sort_unstable();
        names.dedup();
        did_you_mean(&name.join(" "), names)
    }

    /// The nearest station whose climate zone says how moist it is.
    pub fn moisture_near(&self, place: Place) -> Option<(Hit, ClimateZone)> {
        let (hits, _) = self.search(&Query { near: Some(place), ..Query::default() }, 200).ok()?;
        hits.into_iter().find_map(|hit| {
            match ClimateZone::parse(&hit.station.ashrae_climate_zone)? {
                zone @ ClimateZone::Ashrae(_, Some(_)) => Some((hit, zone)),
                _ => None,
            }
        })
    }

    /// A test for a country or state that is given by its code or its name.
    fn region(
        &self,
        argument: &str,
        given: Option<&str>,
        of: for<'a> fn(&Entry<'a>) -> &'a str,
    ) -> Result<impl Fn(&Entry) -> bool + use<>, Rejected> {
        let wanted = given.map(|given| words(&clipped(given, 200)).join(" "));
        let is_exactly = |region: &str, wanted: &str| region.split('/').any(|it| it == wanted);
        let mut regions: Vec<_> =
            Entry::all(&self.0).take_while(|_| wanted.is_some()).map(|it| of(&it)).collect();
        regions.dedup();
        let mut meant = Vec::<String>::new();
        if let Some(wanted) = &wanted {
            // "United States" is the beginning of the list's name for it. "IN" is only a code.
            let begins = |region: &str| wanted.len() > 3 && region.contains(&format!("/{wanted}"));
            meant.extend(
                regions.iter().filter(|it| is_exactly(it, wanted)).map(|it| it.to_string()),
            );
            if meant.is_empty() {
                meant.extend(regions.iter().filter(|it| begins(it)).map(|it| it.to_string()));
            }
            if meant.is_empty() || wanted.is_empty() {
                reject!(
                    "The {argument} {wanted:?} was not found.{} Give its English name, or its code as \
                     search_weather_stations shows it, such as DEU for a country or IL for a state.",
                    did_you_mean(wanted, regions.iter().flat_map(|region| region.split('/')))
                );
            }
        }
        Ok(move |entry: &Entry| meant.is_empty() || meant.iter().any(|region| region == of(entry)))
    }
}

/// Each word must be in the station's name, state or country.
fn judge(entry: &Entry, words: &[String]) -> Option<Match> {
    if let [number] = words
        && number.bytes().all(|byte| byte.is_ascii_digit())
    {
        // The WMO's own numbers have five digits, to which the list adds a 0. Leading zeros get lost.
        let is = |wmo: &str| {
            !wmo.is_empty() && wmo.trim_start_matches('0') == number.trim_start_matches('0')
        };
        let short = entry.wmo.strip_suffix('0').filter(|_| number.len() <= 5);
        let score = if number == entry.wmo || short == Some(number) { 1.0 } else { 0.9 };
        return (is(entry.wmo) || short.is_some_and(is)).then_some(Match { score, field: "wmo" });
    }
    let has = |text: &str, word: &str| {
        text.contains(word) && text.split([' ', '/']).any(|own| own == word)
    };
    let in_region = |word: &str| has(entry.state, word) || has(entry.country, word);
    let begins =
        |word: &str| word.len() > 2 && entry.name.split(' ').any(|own| own.starts_with(word));
    let mut is_whole = true;
    for word in words.iter().filter(|word| !has(entry.name, word) && **word != entry.wmo) {
        if !in_region(word) {
            is_whole = (entry.name.contains(word.as_str()) && begins(word)).then_some(false)?;
        }
    }
    // A station is named for its city first: Chicago.Midway is in Chicago, and Port.Chicago is not.
    let leads = entry.name.split(' ').next() == Some(&words[0]);
    let is_named = |word: &String| has(entry.name, word) || begins(word);
    let is_second = |word: &str| entry.name.split(' ').nth(1) == Some(word);
    let is_only_region = |word: &str| in_region(word) && !has(entry.name, word);
    let (score, field) = match (leads, is_named(&words[0])) {
        (true, _)
            if words.get(1).is_none_or(|second| is_second(second) || is_only_region(second)) =>
        {
            (1.0, "city")
        }
        (true, _) => (0.9, "city"),
        (false, true) => (0.7, "city"),
        (false, false) if words.iter().any(is_named) => (0.6, "city"),
        (false, false) if has(entry.state, &words[0]) => (0.3, "state"),
        (false, false) => (0.3, "country"),
    };
    Some(Match { score: if is_whole { score } else { score / 2.0 }, field })
}

/// In lower case, without accents, and in the list's spelling: `O'Hare Airport` is `ohare`, `ap`.
fn words(text: &str) -> Vec<String> {
    let plain = deunicode::deunicode(text).to_ascii_lowercase().replace('\'', "");
    let respelt = |word: &str| {
        SPELLINGS
            .iter()
            .find(|(typed, _)| *typed == word)
            .map_or(word, |(_, listed)| listed)
            .to_owned()
    };
    plain
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(respelt)
        .collect()
}
