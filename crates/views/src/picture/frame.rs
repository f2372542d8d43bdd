//! What stands around a picture: its title, and what its colours mean.

use tiny_skia::Pixmap;

use super::axis::Scale;
use super::pixel;
use crate::colours::Colour;
use crate::drawing::{Drawing, Shape, Spot, Style};

pub const WIDTH: f32 = 900.0;
pub const MARGIN: f32 = 20.0;
const LEGEND_ROW: f32 = 20.0;
const LEGEND_ROWS: usize = 5;

pub fn heading(title: &str, note: &str) -> Drawing {
    let room = WIDTH - 2.0 * MARGIN;
    let lines = Style::NOTE.wrapped(note, room, 3);
    let mut drawing = Drawing::new(WIDTH, 42.0 + 16.0 * lines.len() as f32);
    drawing.text([MARGIN, 25.0], Style::TITLE.fitted(title, room), Style::TITLE);
    for (row, line) in lines.into_iter().enumerate() {
        drawing.text([MARGIN, 46.0 + 16.0 * row as f32], line, Style::NOTE);
    }
    drawing
}

/// In rows. It counts those that it has no room for.
pub fn legend(entries: &[(&str, Colour)]) -> Drawing {
    let (mut drawing, mut x, mut row) = (Drawing::new(WIDTH, 0.0), MARGIN, 0);
    for (place, (label, colour)) in entries.iter().enumerate() {
        let label =
            Style::LABEL.fitted(label, if entries.len() > LEGEND_ROWS { 380.0 } else { 820.0 });
        let width = Style::LABEL.width(&label) + 34.0;
        if x + width > WIDTH {
            (x, row) = (MARGIN, row + 1);
        }
        let y = (row as f32 + 0.5) * LEGEND_ROW;
        drawing.height = y + LEGEND_ROW;
        if row == LEGEND_ROWS {
            drawing.text([x, y], format!("and {} more", entries.len() - place), Style::NOTE);
            break;
        }
        drawing.block([x, y - 6.0], [12.0, 12.0], *colour);
        drawing.text([x + 17.0, y], label, Style::LABEL);
        x += width;
    }
    drawing
}

/// An upright bar, with its ticks and its title to the right. It takes 90 pixels across.
pub(super) fn colour_bar(drawing: &mut Drawing, at: Spot, height: f32, scale: &Scale, title: &str) {
    let mut pixels = Pixmap::new(1, 128).expect("it is small");
    for (row, place) in pixels.pixels_mut().iter_mut().rev().enumerate() {
        *place = pixel(Colour::on_scale(row as f64 / 127.0));
    }
    drawing.shapes.push(Shape::Pixels { at, size: [14.0, height], pixels });
    for (value, label) in &scale.ticks {
        let y = at[1] + height * (1.0 - scale.share(*value));
        drawing.text([at[0] + 19.0, y], label, Style::NOTE);
    }
    let widest = scale.ticks.iter().map(|(_, label)| Style::NOTE.width(label)).fold(0.0, f32::max);
    let turned = Style { is_turned: true, ..Style::LABEL.centred() };
    let x = at[0] + (widest + 32.0).min(92.0);
    drawing.text([x, at[1] + height / 2.0], turned.fitted(title, height), turned);
}
