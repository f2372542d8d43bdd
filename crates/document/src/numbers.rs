//! Rounding and ranges.

/// So that a model or a reply holds 12.78 and not 12.777777777777779, and never −0.
pub fn rounded(value: f64, decimals: i32) -> f64 {
    let scale = 10_f64.powi(decimals);
    let scaled = (value * scale).round();
    if scaled.is_finite() { scaled / scale + 0.0 } else { value }
}

/// To so many significant digits, and never −0.
pub fn significant(value: f64, digits: usize) -> f64 {
    format!("{value:.*e}", digits - 1).parse().unwrap_or(value) + 0.0
}

/// Ten digits, which leaves out the noise of arithmetic and keeps small flows exact.
pub fn without_noise(value: f64) -> f64 {
    significant(value, 10)
}

/// The least and the greatest, if there are any.
pub fn extremes(values: impl IntoIterator<Item = f64>) -> Option<[f64; 2]> {
    let pairs = values.into_iter().map(|it| [it; 2]);
    pairs.reduce(|[low, high], [it, _]| [low.min(it), high.max(it)])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::units;

    #[test]
    fn rounding_leaves_no_negative_zero_and_does_not_overflow() {
        assert_eq!(rounded(115.0 / 9.0, 2), 12.78);
        assert_eq!(rounded(-0.001, 2).to_string(), "0");
        assert_eq!(rounded(f64::MAX, 9), f64::MAX);
        assert_eq!(significant(-0.000_123_456, 3), -0.000_123);
        assert_eq!(without_noise(0.1 + 0.2), 0.3);
    }

    #[test]
    fn nothing_has_no_extremes() {
        assert_eq!(extremes([2.0, -1.0, 5.0, 3.0]), Some([-1.0, 5.0]));
        assert_eq!(extremes([]), None);
    }

    #[test]
    fn derived_units_have_their_published_values() {
        assert_eq!(significant(units::BTU_PER_HOUR, 7), 0.293_071_1);
        assert_eq!(significant(units::CFM, 7), 4.719_474e-4);
        assert_eq!(significant(units::R_VALUE, 7), 0.176_110_2);
        assert_eq!(significant(units::TON, 7), 3_516.853);
    }
}
