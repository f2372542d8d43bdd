//! The ratings of a window. Simple glazing states them. Those of panes and gaps are worked out for
//! the centre of the glass, by the relations of ISO 15099 at the NFRC's conditions.

use bem_building::contents::layers;
use bem_building::patterns::{Patterns, bare_type, says};
use bem_document::Object;

const STEFAN_BOLTZMANN: f64 = 5.670_374e-8;
/// Outdoors and indoors in K, and the outside's convection in W/m2 K.
const WINTER: (f64, f64, f64) = (255.15, 294.15, 26.0);
const SUMMER: (f64, f64, f64) = (305.15, 297.15, 15.0);
/// Conductivity and viscosity as a + b T, specific heat, and molar mass.
const GASES: [(&str, [f64; 6]); 4] = [
    ("Air", [2.873e-3, 7.760e-5, 3.723e-6, 4.940e-8, 1006.0, 28.97]),
    ("Argon", [2.285e-3, 5.149e-5, 3.379e-6, 6.451e-8, 521.9, 39.948]),
    ("Krypton", [9.443e-4, 2.826e-5, 2.213e-6, 7.777e-8, 248.1, 83.8]),
    ("Xenon", [4.538e-4, 1.723e-5, 1.069e-6, 7.414e-8, 158.3, 131.3]),
];
/// The fields of a pane's transmittance and its two reflectances, for the sun and for light.
pub const OPTICS: [[&str; 3]; 2] = [
    [
        "solar_transmittance_at_normal_incidence",
        "front_side_solar_reflectance_at_normal_incidence",
        "back_side_solar_reflectance_at_normal_incidence",
    ],
    [
        "visible_transmittance_at_normal_incidence",
        "front_side_visible_reflectance_at_normal_incidence",
        "back_side_visible_reflectance_at_normal_incidence",
    ],
];
pub const SIMPLE: Patterns = Patterns("WindowMaterial:SimpleGlazingSystem");

#[derive(Clone, Copy, PartialEq)]
pub struct Ratings {
    /// In W/m2 K.
    pub u_factor: f64,
    pub shgc: f64,
    pub visible_transmittance: Option<f64>,
}

/// Panes from the outside in, with a gap between each two.
#[derive(Clone)]
pub struct Unit {
    pub panes: Vec<Pane>,
    /// Each one's width in m, and its gas.
    gaps: Vec<(f64, [f64; 6])>,
}

#[derive(Clone, Copy)]
pub struct Pane {
    /// As [`OPTICS`].
    pub optics: [[f64; 3]; 2],
    emissivities: [f64; 2],
    /// In m2 K/W.
    resistance: f64,
}

/// `None` for spectral data, gas mixtures, built-in shades and the like.
pub fn ratings(construction: Object) -> Option<Ratings> {
    match layers(construction)[..] {
        [Some(only)] if SIMPLE.has(only) => Some(Ratings {
            u_factor: only.number("u_factor")?,
            shgc: only.number("solar_heat_gain_coefficient")?,
            visible_transmittance: only.number("visible_transmittance"),
        }),
        _ => Some(Unit::of(construction)?.ratings()),
    }
}

impl Pane {
    fn of(glass: Object) -> Option<Self> {
        if bare_type(glass) != "WindowMaterial:Glazing"
            || !says(glass, "optical_data_type", "SpectralAverage")
        {
            return None;
        }
        let emissivity =
            |side| glass.number(&format!("{side}_side_infrared_hemispherical_emissivity"));
        Some(Self {
            optics: OPTICS.map(|keys| keys.map(|key| glass.number(key).unwrap_or(0.0))),
            emissivities: [emissivity("front")?, emissivity("back")?],
            resistance: glass.number("thickness")? / glass.number("conductivity")?,
        })
    }
}

impl Unit {
    pub fn of(construction: Object) -> Option<Self> {
        let all: Vec<_> = layers(construction).into_iter().collect::<Option<_>>()?;
        let gap = |gas: &Object| {
            let is_plain = bare_type(*gas) == "WindowMaterial:Gas";
            let (_, properties) =
                GASES.iter().find(|(name, _)| is_plain && says(*gas, "gas_type", name))?;
            Some((gas.number("thickness")?, *properties))
        };
        let panes = all.iter().step_by(2).map(|glass| Pane::of(*glass)).collect::<Option<_>>()?;
        let gaps = all.iter().skip(1).step_by(2).map(gap).collect::<Option<_>>()?;
        (all.len() % 2 == 1).then_some(Self { panes, gaps })
    }

    pub fn ratings(&self) -> Ratings {
        let ((passed, absorbed), summer) = (self.optics(0), self.resistances(SUMMER));
        let total: f64 = summer.iter().sum();
        // Of the sun that a pane absorbs, the more flows in, the more resistance lies outside it.
        let inward = |at: usize| {
            (summer[..2 * at + 1].iter().sum::<f64>() + summer[2 * at + 1] / 2.0) / total
        };
        Ratings {
            u_factor: 1.0 / self.resistances(WINTER).iter().sum::<f64>(),
            shgc: passed + absorbed.iter().enumerate().map(|(at, it)| it * inward(at)).sum::<f64>(),
            visible_transmittance: Some(self.optics(1).0),
        }
    }

    /// What passes at right angles, and what each pane absorbs.
    fn optics(&self, band: usize) -> (f64, Vec<f64>) {
        // What all that lies behind each pane sends back.
        let mut behind = vec![0.0; self.panes.len() + 1];
        for (at, pane) in self.panes.iter().enumerate().rev() {
            let [through, front, back] = pane.optics[band];
            behind[at] = front + through * through * behind[at + 1] / (1.0 - back * behind[at + 1]);
        }
        let (mut arriving, mut absorbed) = (1.0, Vec::new());
        for (pane, returned) in self.panes.iter().zip(&behind[1..]) {
            let [through, front, back] = pane.optics[band];
            let leaving = arriving * through / (1.0 - back * returned);
            absorbed.push(
                arriving * (1.0 - through - front) + leaving * returned * (1.0 - through - back),
            );
            arriving = leaving;
        }
        (arriving, absorbed)
    }

    /// Of the outside air, each pane and gap, and the inside air.
    fn resistances(&self, (outdoors, indoors, wind): (f64, f64, f64)) -> Vec<f64> {
        let mut all = vec![0.1; 2 * self.panes.len() + 1];
        for _ in 0..12 {
            let (flux, mut cold) = ((indoors - outdoors) / all.iter().sum::<f64>(), outdoors);
            for (at, own) in all.iter_mut().enumerate() {
                let warm = cold + flux * *own;
                let (mean, difference) = ((cold + warm) / 2.0, (warm - cold).abs());
                let black = 4.0 * STEFAN_BOLTZMANN * mean.powi(3);
                let before = (at / 2).checked_sub(1).map(|it| self.panes[it].emissivities[1]);
                *own = match (before, self.panes.get(at / 2)) {
                    (_, Some(pane)) if at % 2 == 1 => pane.resistance,
                    (Some(one), Some(next)) => {
                        let radiation = black / (1.0 / one + 1.0 / next.emissivities[0] - 1.0);
                        1.0 / (radiation + across_gap(self.gaps[at / 2 - 1], mean, difference))
                    }
                    (None, Some(first)) => 1.0 / (wind + black * first.emissivities[0]),
                    (last, None) => {
                        1.0 / (1.46 * difference.powf(0.25) + black * last.unwrap_or(0.84))
                    }
                };
                cold = warm;
            }
        }
        all
    }
}

/// By conduction and convection in an upright gap, in W/m2 K.
fn across_gap((width, gas): (f64, [f64; 6]), kelvin: f64, difference: f64) -> f64 {
    let (conductivity, viscosity) = (gas[0] + gas[1] * kelvin, gas[2] + gas[3] * kelvin);
    let density = 101_325.0 * gas[5] / (8314.46 * kelvin);
    let rayleigh = density.powi(2) * width.powi(3) * 9.81 * gas[4] * difference
        / (kelvin * viscosity * conductivity);
    let nusselt = match rayleigh {
        ..=1e4 => 1.0 + 1.759_667_8e-10 * rayleigh.powf(2.298_475_5),
        ..=5e4 => 0.028_154 * rayleigh.powf(0.4134),
        _ => 0.067_383_8 * rayleigh.cbrt(),
    };
    nusselt * conductivity / width
}
