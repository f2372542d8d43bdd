//! How equipment performs away from its rating point.

use bem_document::units::TON;
use bem_document::{Rejected, reject};

use crate::{Chiller, Code, Row, Standards};

const CURVES: &str = "support_performance_curves";

/// In SI.
#[derive(Clone, Debug, PartialEq)]
pub struct Curve {
    pub name: String,
    /// What follows `Curve:` in the engine's type.
    pub form: &'static str,
    /// The engine's fields after the name: coefficients, the variables' limits, the output's limits.
    pub values: Vec<f64>,
}

impl Curve {
    /// `None` for a form that the engine lacks, or a row with no limits.
    fn of(row: Row, name: String) -> Option<Self> {
        let (form, coefficients, variables) = match row.text("form") {
            "Linear" => ("Linear", 2, 1),
            "Quadratic" => ("Quadratic", 3, 1),
            "Cubic" => ("Cubic", 4, 1),
            "BiCubic" => ("Bicubic", 10, 2),
            // The package spells it in two ways.
            form if form.starts_with("BiQuadratic") => ("Biquadratic", 6, 2),
            _ => return None,
        };
        let limits = |of: String| ["minimum", "maximum"].map(|end| format!("{end}_{of}"));
        let columns = (1..=coefficients).map(|number| format!("coeff_{number}")).chain(
            (1..=variables).flat_map(|number| limits(format!("independent_variable_{number}"))),
        );
        let mut values: Vec<_> = columns.map(|it| row.number(&it)).collect::<Option<_>>()?;
        let output = limits("dependent_variable_output".into());
        values.extend(output.iter().map_while(|column| row.number(column)));
        Some(Self { name, form, values })
    }
}

impl Standards {
    pub fn curve(&self, name: &str) -> Result<Curve, Rejected> {
        let table = self.table(CURVES)?;
        let row = table.rows().find(|row| row.text("name") == name);
        match row.and_then(|row| Curve::of(row, name.into())) {
            Some(curve) => Ok(curve),
            None => reject!("The standards data has no usable curve named {name:?}."),
        }
    }
}

impl Code<'_> {
    /// Capacity by temperature, and input by temperature and by part load. They are the sets of
    /// Appendix J, with which a chiller at the full-load minimum also just meets the part-load one.
    pub fn chiller_curves(self, kind: Chiller, capacity_w: f64) -> Result<[Curve; 3], Rejected> {
        // The baseline has kept the efficiencies of 2004.
        let is_old = self.template.is_baseline() || self.template.year() < 2010;
        let sets: &[(f64, &str)] = match (kind, is_old) {
            (Chiller::AirCooled, _) => &[(150.0, "B"), (0.0, "A")],
            (Chiller::Screw, true) => &[(300.0, "Y"), (150.0, "X"), (0.0, "V")],
            (Chiller::Centrifugal, true) => &[(300.0, "AB"), (150.0, "AA"), (0.0, "Z")],
            (Chiller::Screw, false) => {
                &[(600.0, "G"), (300.0, "F"), (150.0, "E"), (75.0, "D"), (0.0, "C")]
            }
            (Chiller::Centrifugal, false) => &[(400.0, "J"), (300.0, "I"), (0.0, "H")],
        };
        let fitting = sets.iter().find(|(tons, _)| capacity_w >= tons * TON);
        let (_, set) = fitting.unwrap_or(&sets[sets.len() - 1]);
        let (table, ending) = (self.standards.table(CURVES)?, format!(", Set {set}"));
        let rows: Vec<_> = table.rows().filter(|row| row.text("name").ends_with(&ending)).collect();
        let curve = |output, input, title| {
            let is_it = |row: &&Row| {
                row.text("dependent_variable") == output
                    && row.text("independent_variable_1") == input
            };
            let name = format!("Chiller Set {set} {title}");
            let found = rows.iter().find(is_it).and_then(|row| Curve::of(*row, name));
            found.ok_or_else(|| Rejected(format!("The standards data lacks chiller set {set}.")))
        };
        Ok([
            curve("QRatio", "Tchws", "Capacity by Temperature")?,
            curve("EIRRatio", "Tchws", "EIR by Temperature")?,
            curve("EIRRatio", "PLR", "EIR by Part Load")?,
        ])
    }
}
