//! Numbers and units as people read them.

/// At least three significant digits, and commas between thousands.
pub fn figure(value: f64) -> String {
    if !value.is_finite() {
        return String::new();
    }
    if value != 0.0 && !(1e-5..1e15).contains(&value.abs()) {
        return format!("{value:.2e}");
    }
    let is_whole = value.fract() == 0.0;
    grouped(value, if is_whole { 0 } else { decimals(value) })
}

/// Those that give it three significant digits, once it is rounded to them.
pub fn decimals(value: f64) -> usize {
    (2.0 - (value.abs() / 0.9995).log10().floor()).clamp(0.0, 8.0) as usize
}

pub fn grouped(value: f64, decimals: usize) -> String {
    let mut text = format!("{:.decimals$}", value.abs());
    let is_negative = value < 0.0 && text.contains(|c| ('1'..='9').contains(&c));
    let whole = text.find('.').unwrap_or(text.len());
    (1..whole).rev().skip(2).step_by(3).for_each(|at| text.insert(at, ','));
    if is_negative { format!("-{text}") } else { text }
}

/// `W/m2-K` as `W/m²·K`.
pub fn unit(plain: &str) -> String {
    match plain {
        "C" | "F" => format!("°{plain}"),
        "deltaC" => "K".into(),
        "deltaF" => "Δ°F".into(),
        "deg" => "°".into(),
        _ => [("m2", "m²"), ("m3", "m³"), ("ft2", "ft²"), ("ft3", "ft³"), ("-", "·")]
            .iter()
            .fold(plain.into(), |text, (from, to)| text.replace(from, to)),
    }
}

/// `Area (m²)`
pub fn with_unit(label: &str, plain: &str) -> String {
    if plain.is_empty() { label.into() } else { format!("{label} ({})", unit(plain)) }
}

/// `1 zone`, `2 zones`
pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count as f64, 0), if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_keep_three_digits_and_group_thousands() {
        let values = [0.0, 0.012_34, 9.876, 12.0, 123.4, -1234.5678, 1_234_567.0, 1e-9];
        let expected = ["0", "0.0123", "9.88", "12", "123", "-1,235", "1,234,567", "1.00e-9"];
        assert_eq!(values.map(figure), expected);
        assert_eq!(figure(0.9999), "1.00");
        assert_eq!(grouped(-0.001, 1), "0.0");
    }
}
