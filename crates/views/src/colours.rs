//! Colours that stay apart for people who tell red from green poorly: those of Okabe and Ito and of
//! Paul Tol, and the viridis scale.

use serde::{Serialize, Serializer};

/// `0xRRGGBB`
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Colour(pub u32);

pub const BLUE: Colour = Colour(0x0072b2);
pub const SKY: Colour = Colour(0x56b4e9);
pub const GREEN: Colour = Colour(0x009e73);
pub const YELLOW: Colour = Colour(0xf0e442);
pub const ORANGE: Colour = Colour(0xe69f00);
pub const RED: Colour = Colour(0xd55e00);
pub const PINK: Colour = Colour(0xcc79a7);
pub const INDIGO: Colour = Colour(0x332288);
pub const OLIVE: Colour = Colour(0x999933);
pub const WINE: Colour = Colour(0x882255);
pub const SAND: Colour = Colour(0xddcc77);
pub const MINT: Colour = Colour(0x88ccbb);
pub const GREY: Colour = Colour(0xaab0b6);
pub const SLATE: Colour = Colour(0x5b6670);
pub const INK: Colour = Colour(0x1d252c);
pub const RULE: Colour = Colour(0xe1e5e8);
pub const WHITE: Colour = Colour(0xffffff);

const SERIES: [Colour; 12] =
    [BLUE, ORANGE, GREEN, PINK, SKY, RED, INDIGO, YELLOW, WINE, MINT, OLIVE, SLATE];
const SCALE: [u32; 9] =
    [0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c, 0x28ae80, 0x5ec962, 0xaddc30, 0xfde725];

impl Colour {
    /// Each round through the palette is paler, until it begins again.
    pub fn nth(place: usize) -> Self {
        SERIES[place % SERIES.len()].towards(WHITE, (place / SERIES.len() % 3) as f64 * 0.35)
    }

    /// For a share from 0 to 1.
    pub fn on_scale(share: f64) -> Self {
        let place = share.clamp(0.0, 1.0) * (SCALE.len() - 1) as f64;
        let below = (place as usize).min(SCALE.len() - 2);
        Self(SCALE[below]).towards(Self(SCALE[below + 1]), place - below as f64)
    }

    pub fn towards(self, other: Self, share: f64) -> Self {
        let mixed = self.parts().into_iter().zip(other.parts()).map(|(own, theirs)| {
            (f64::from(own) * (1.0 - share) + f64::from(theirs) * share).round() as u32
        });
        Self(mixed.fold(0, |all, part| all << 8 | part))
    }

    pub fn parts(self) -> [u8; 3] {
        let [_, red, green, blue] = self.0.to_be_bytes();
        [red, green, blue]
    }

    pub fn scale() -> [Self; 9] {
        SCALE.map(Self)
    }
}

impl Serialize for Colour {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!("#{:06x}", self.0))
    }
}
