//! Readings that an EPW marks as missing. The engine fills them in without a word: with the last
//! temperature, and with no sun.

use std::fmt;

/// What is counted: its name, its columns, and the value from which a reading is missing.
const ELEMENTS: [(&str, &[usize], f64); 4] = [
    ("dry-bulb temperature", &[6], 99.9),
    ("daytime solar radiation", &[14, 15], 9999.0),
    ("humidity", &[8], 999.0),
    ("wind speed", &[21], 999.0),
];
const SOLAR: usize = 1;
/// Some files mark the night's radiation as missing, which is harmless.
const DAYTIME: std::ops::RangeInclusive<u32> = 10..=15;
/// Past this share of temperatures or sunshine, a result says little about the building.
const TOLERABLE: f64 = 0.02;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Gaps {
    missing: [u32; 4],
    rows: [u32; 4],
}

impl Gaps {
    /// `None` if one of the readings is not a number.
    pub(crate) fn count(&mut self, cells: &[&[u8]], hour: u32) -> Option<()> {
        for (element, (_, columns, missing_from)) in ELEMENTS.into_iter().enumerate() {
            let mut is_missing = false;
            for &column in columns {
                let reading = str::from_utf8(cells[column]).ok()?.trim().parse::<f64>().ok();
                is_missing |= reading.filter(|reading| reading.is_finite())? >= missing_from;
            }
            if element != SOLAR || DAYTIME.contains(&hour) {
                self.rows[element] += 1;
                self.missing[element] += u32::from(is_missing);
            }
        }
        Some(())
    }

    pub fn is_empty(&self) -> bool {
        self.missing == [0; 4]
    }

    pub(crate) fn are_tolerable(&self) -> bool {
        (0..=SOLAR).all(|element| {
            f64::from(self.missing[element]) <= TOLERABLE * f64::from(self.rows[element])
        })
    }
}

impl fmt::Display for Gaps {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let counts = ELEMENTS
            .iter()
            .zip(self.missing)
            .zip(self.rows)
            .filter(|((_, missing), _)| *missing > 0);
        let counts: Vec<_> = counts
            .map(|(((name, ..), missing), rows)| format!("{missing} of {rows} readings of {name}"))
            .collect();
        f.write_str(&counts.join(", "))
    }
}
