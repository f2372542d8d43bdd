//! Flat shapes, which become a PNG here and an SVG in a page. Lengths are CSS pixels from the upper
//! left corner.

use serde::Serialize;
use tiny_skia::Pixmap;

use crate::colours::{self, Colour};
use crate::picture::font;

pub type Spot = [f32; 2];

#[derive(Clone, Serialize)]
pub struct Drawing {
    pub width: f32,
    pub height: f32,
    pub(crate) shapes: Vec<Shape>,
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Shape {
    /// `hint` is shown under the pointer.
    Box {
        at: Spot,
        size: Spot,
        fill: Colour,
        edge: Option<Colour>,
        hint: String,
    },
    Line {
        points: Vec<Spot>,
        colour: Colour,
        width: f32,
    },
    Area {
        points: Vec<Spot>,
        fill: Colour,
    },
    /// `at` is halfway up its capitals.
    Text {
        at: Spot,
        text: String,
        style: Style,
    },
    /// Stretched over its box. Only a PNG has these.
    #[serde(skip)]
    Pixels {
        at: Spot,
        size: Spot,
        pixels: Pixmap,
    },
}

#[derive(Clone, Copy, Serialize)]
pub(crate) struct Style {
    pub size: f32,
    pub colour: Colour,
    pub is_bold: bool,
    /// The share of the text that lies before its place.
    pub anchor: f32,
    /// Read from the bottom up.
    pub is_turned: bool,
}

impl Style {
    pub const LABEL: Self =
        Self { size: 12.0, colour: colours::INK, is_bold: false, anchor: 0.0, is_turned: false };
    pub const NOTE: Self = Self { colour: colours::SLATE, ..Self::LABEL };
    pub const TITLE: Self = Self { size: 17.0, is_bold: true, ..Self::LABEL };

    pub fn centred(self) -> Self {
        Self { anchor: 0.5, ..self }
    }

    pub fn ending(self) -> Self {
        Self { anchor: 1.0, ..self }
    }

    pub fn width(self, text: &str) -> f32 {
        font::advances(text, self).sum()
    }

    /// Names in a family differ at their ends, so it is the middle that gives way.
    pub fn fitted(self, text: &str, width: f32) -> String {
        let letters: Vec<_> = text.chars().zip(font::advances(text, self)).collect();
        if letters.iter().map(|(_, advance)| advance).sum::<f32>() <= width {
            return text.into();
        }
        let within_half = |letters: &mut dyn Iterator<Item = &(char, f32)>| {
            let mut room = (width - self.size) / 2.0;
            let fits = letters.take_while(|(_, advance)| {
                room -= advance;
                room >= 0.0
            });
            fits.count()
        };
        let (head, tail) =
            (within_half(&mut letters.iter()), within_half(&mut letters.iter().rev()));
        let (head, tail) = (text.chars().take(head), text.chars().skip(letters.len() - tail));
        head.chain(['…']).chain(tail).collect()
    }

    /// At most so many lines. The last one takes all that is left.
    pub fn wrapped(self, text: &str, width: f32, most: usize) -> Vec<String> {
        let mut lines: Vec<String> = Vec::new();
        for word in text.split_inclusive([' ', '_', ':']) {
            let is_last = lines.len() == most;
            match lines.last_mut() {
                Some(line)
                    if is_last || self.width(line) + self.width(word.trim_end()) <= width =>
                {
                    line.push_str(word);
                }
                _ => lines.push(word.into()),
            }
        }
        lines.iter().map(|line| self.fitted(line.trim(), width)).collect()
    }
}

impl Drawing {
    pub(crate) fn new(width: f32, height: f32) -> Self {
        Self { width, height, shapes: Vec::new() }
    }

    pub(crate) fn block(&mut self, at: Spot, size: Spot, fill: Colour) {
        self.shapes.push(Shape::Box { at, size, fill, edge: None, hint: String::new() });
    }

    pub(crate) fn line(&mut self, points: impl Into<Vec<Spot>>, colour: Colour, width: f32) {
        self.shapes.push(Shape::Line { points: points.into(), colour, width });
    }

    pub(crate) fn text(&mut self, at: Spot, text: impl Into<String>, style: Style) {
        self.shapes.push(Shape::Text { at, text: text.into(), style });
    }

    /// The head of an arrow whose tip is at `tip`.
    pub(crate) fn arrow(&mut self, tip: Spot, [dx, dy]: Spot, fill: Colour) {
        let length = dx.hypot(dy);
        let (dx, dy) = (dx / length, dy / length);
        let barb = |side: f32| [tip[0] - 8.0 * dx - side * dy, tip[1] - 8.0 * dy + side * dx];
        self.shapes.push(Shape::Area { points: vec![tip, barb(4.0), barb(-4.0)], fill });
    }

    /// Puts another into it, with its corner at `corner`.
    pub(crate) fn place(&mut self, other: Self, corner: Spot) {
        let shift = |spot: &mut Spot| *spot = [spot[0] + corner[0], spot[1] + corner[1]];
        for mut shape in other.shapes {
            match &mut shape {
                Shape::Box { at, .. } | Shape::Text { at, .. } | Shape::Pixels { at, .. } => {
                    shift(at);
                }
                Shape::Line { points, .. } | Shape::Area { points, .. } => {
                    points.iter_mut().for_each(shift);
                }
            }
            self.shapes.push(shape);
        }
    }

    /// One above the other.
    pub(crate) fn stack(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut all = Self::new(0.0, 0.0);
        for part in parts {
            let top = all.height;
            (all.width, all.height) = (all.width.max(part.width), top + part.height);
            all.place(part, [0.0, top]);
        }
        all
    }
}
