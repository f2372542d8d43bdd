//! Keeps heating setpoints at or below cooling ones. The engine stops where they cross.

use bem_building::contents::{Calendar, WEEKDAYS, clock};
use bem_document::{Document, Object, ObjectId, Rejected, reject};
use foldhash::{HashMap, HashSet};

use super::{HOLDERS, Mode, Setpoint, setpoints};
use crate::figure;
use crate::schedules::days::{pairs, side_by_side};

const SPECIAL_DAYS: [&str; 3] = ["holidays", "the summer design day", "the winter design day"];

/// It knows the crossings that the model had already, which are not the retrofit's doing.
pub struct Guard(HashSet<String>);

impl Guard {
    pub fn new(model: &Document) -> Self {
        Self(crossings(model).into_iter().map(|(_, how)| how).collect())
    }

    pub fn check(self, model: &Document) -> Result<(), Rejected> {
        match crossings(model).into_iter().find(|(_, how)| !self.0.contains(how)) {
            Some((holder, how)) => reject!(
                "The setpoints of {} would cross: {how}. Nothing was changed. Keep heating at or \
                 below cooling.",
                model.object(holder)
            ),
            None => Ok(()),
        }
    }
}

fn crossings(model: &Document) -> Vec<(ObjectId, String)> {
    let mut known = HashMap::default();
    let crossing = |holder: Object| {
        let of = |mode| setpoints(holder).find(|it| it.mode == mode);
        let both = [of(Mode::Heating)?, of(Mode::Cooling)?];
        let key = both.each_ref().map(|it| (it.schedule, it.constant.map(f64::to_bits)));
        let how = known.entry(key).or_insert_with(|| first_crossing(model, &both));
        Some((holder.id, how.clone()?))
    };
    HOLDERS.objects(model).filter_map(crossing).collect()
}

fn first_crossing(model: &Document, both: &[Setpoint; 2]) -> Option<String> {
    let [heating, cooling] = both.each_ref().map(|setpoint| match setpoint.schedule {
        Some(id) => Calendar::of(model.object(id)).ok(),
        None => setpoint.constant.map(Calendar::constant),
    });
    let (heating, cooling) = (heating?, cooling?);
    let days: Vec<_> = WEEKDAYS.into_iter().chain(SPECIAL_DAYS).collect();
    pairs(&heating, &cooling).find_map(|((month, day), slot, heating, cooling)| {
        let (end, high, low) = side_by_side(heating, cooling).into_iter().find(|it| it.1 > it.2)?;
        let period =
            if (month, day) == (12, 31) { String::new() } else { format!(" up to {month}/{day}") };
        Some(format!(
            "heating at {} C is above cooling at {} C until {} on {}{period}",
            figure(high),
            figure(low),
            clock(end),
            days.get(slot)?
        ))
    })
}
