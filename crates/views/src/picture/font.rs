//! Text as outlines, in a font that is part of the program, so that a picture is the same anywhere.

use std::sync::LazyLock;

use tiny_skia::{Path, PathBuilder};
use ttf_parser::{Face, GlyphId, OutlineBuilder};

use crate::drawing::Style;

static FACES: LazyLock<[Face; 2]> = LazyLock::new(|| {
    [dejavu::sans_condensed::regular(), dejavu::sans_condensed::bold()]
        .map(|bytes| Face::parse(bytes, 0).expect("the font is whole"))
});

/// Half the height of a capital, as a share of the size.
const HALF_CAPITAL: f32 = 0.36;

/// With the pixels in one of its units.
fn face(style: Style) -> (&'static Face<'static>, f32) {
    let face = &FACES[usize::from(style.is_bold)];
    (face, style.size / f32::from(face.units_per_em()))
}

/// A letter that the font lacks is drawn as a box.
fn glyph(face: &Face, letter: char) -> GlyphId {
    face.glyph_index(letter).unwrap_or_default()
}

pub fn advances(text: &str, style: Style) -> impl Iterator<Item = f32> {
    let (face, scale) = face(style);
    let advance = |letter| face.glyph_hor_advance(glyph(face, letter)).unwrap_or_default();
    text.chars().map(move |letter| f32::from(advance(letter)) * scale)
}

/// Around its anchor. `None` if it is blank.
pub fn outline(text: &str, style: Style) -> Option<Path> {
    let (face, scale) = face(style);
    let (left, baseline) = (-style.width(text) * style.anchor, style.size * HALF_CAPITAL);
    let mut pen = Pen { path: PathBuilder::new(), left, baseline, scale };
    for (letter, advance) in text.chars().zip(advances(text, style)) {
        face.outline_glyph(glyph(face, letter), &mut pen);
        pen.left += advance;
    }
    pen.path.finish()
}

struct Pen {
    path: PathBuilder,
    left: f32,
    baseline: f32,
    scale: f32,
}

impl Pen {
    fn at(&self, x: f32, y: f32) -> (f32, f32) {
        (self.left + x * self.scale, self.baseline - y * self.scale)
    }
}

impl OutlineBuilder for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        let (x, y) = self.at(x, y);
        self.path.move_to(x, y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        let (x, y) = self.at(x, y);
        self.path.line_to(x, y);
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        let ((x1, y1), (x, y)) = (self.at(x1, y1), self.at(x, y));
        self.path.quad_to(x1, y1, x, y);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        let ((x1, y1), (x2, y2), (x, y)) = (self.at(x1, y1), self.at(x2, y2), self.at(x, y));
        self.path.cubic_to(x1, y1, x2, y2, x, y);
    }

    fn close(&mut self) {
        self.path.close();
    }
}
