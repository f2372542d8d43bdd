//! Lays out things that stand in series and in parallel.

use crate::colours::{Colour, GREY, SLATE, WHITE};
use crate::drawing::{Drawing, Shape, Style};
use crate::picture::frame::{MARGIN, WIDTH};

const BOX_WIDTH: f32 = 164.0;
const ROW: f32 = 13.0;
/// The pipe between two things, and the room between two branches.
const LEAD: f32 = 22.0;
const APART: f32 = 10.0;
const PIPE: f32 = 1.6;
const SMALL: Style = Style { size: 10.5, ..Style::LABEL };
const FAINT: Style = Style { size: 10.5, ..Style::NOTE };

pub enum Part {
    Unit(Unit),
    /// A mixer, with what the outdoor air passes on its way there.
    Mixer(Unit, Vec<Unit>),
    /// A place on the pipe, with words above it.
    Mark(String),
    Series(Vec<Part>),
    Parallel(Vec<Part>),
    /// A casing and its title.
    Casing(String, Box<Part>),
}

pub struct Unit {
    pub kind: String,
    pub name: String,
    pub remarks: Vec<String>,
    pub colour: Colour,
    /// So that a long list of them is less tall.
    pub is_wide: bool,
}

/// The flow passes it from side to side, at the height `pipe`.
struct Piece {
    drawing: Drawing,
    pipe: f32,
}

#[derive(Clone, Copy)]
pub struct Plan {
    /// Those beyond it are counted, and not drawn.
    pub most_branches: usize,
}

impl Plan {
    /// A loop, which runs clockwise with its supply side on top.
    pub fn ring(self, supply: &Part, demand: &Part) -> Drawing {
        let (supply, demand) = (self.piece(supply, 1.0), self.piece(demand, -1.0));
        let inside = supply.drawing.width.max(demand.drawing.width) + 2.0 * LEAD;
        let width = WIDTH.max(inside + 2.0 * MARGIN);
        let (left, right) = (MARGIN, width - MARGIN);
        let (mut all, mut pipes) = (Drawing::new(width, 0.0), Vec::new());
        for (Piece { drawing, pipe }, side) in [(supply, "Supply side"), (demand, "Demand side")] {
            let (x, top) = ((width - drawing.width) / 2.0, all.height + 22.0);
            all.line([[left, top + pipe], [x, top + pipe]], SLATE, PIPE);
            all.line([[x + drawing.width, top + pipe], [right, top + pipe]], SLATE, PIPE);
            all.text([left + 10.0, top - 12.0], side, Style { is_bold: true, ..Style::NOTE });
            all.height = top + drawing.height + 16.0;
            all.place(drawing, [x, top]);
            pipes.push(top + pipe);
        }
        for (x, way) in [(left, -1.0), (right, 1.0)] {
            all.line([[x, pipes[0] - PIPE / 2.0], [x, pipes[1] + PIPE / 2.0]], SLATE, PIPE);
            all.arrow([x, (pipes[0] + pipes[1]) / 2.0], [0.0, way], SLATE);
        }
        all
    }

    /// Each from left to right, and ending at the same place.
    pub fn rows(self, rows: &[Part]) -> Drawing {
        let drawn: Vec<_> = self.limited(rows, 1.0).into_iter().map(|it| it.drawing).collect();
        let widest = drawn.iter().map(|row| row.width).fold(0.0, f32::max);
        let mut all = Drawing::new(WIDTH.max(widest + 2.0 * MARGIN), 6.0);
        for row in drawn {
            let corner = [MARGIN + widest - row.width, all.height];
            all.height += row.height + 2.0 * APART;
            all.place(row, corner);
        }
        all
    }

    fn limited(self, parts: &[Part], way: f32) -> Vec<Piece> {
        let drawn =
            if parts.len() > self.most_branches + 1 { self.most_branches } else { parts.len() };
        let rest = (drawn < parts.len())
            .then(|| mark(&format!("and {} more", parts.len() - drawn), false));
        parts[..drawn].iter().map(|part| self.piece(part, way)).chain(rest).collect()
    }

    /// `way` is 1 for a flow to the right, and -1 for one to the left.
    fn piece(self, part: &Part, way: f32) -> Piece {
        match part {
            Part::Unit(unit) => boxed(unit),
            Part::Mixer(mixer, intake) => mixing(mixer, intake),
            Part::Mark(text) => mark(text, true),
            Part::Series(parts) if parts.is_empty() => mark("bypass", false),
            Part::Series(parts) => {
                series(parts.iter().map(|it| self.piece(it, way)).collect(), way)
            }
            Part::Parallel(parts) => parallel(self.limited(parts, way)),
            Part::Casing(title, inside) => cased(title, self.piece(inside, way)),
        }
    }
}

fn boxed(unit: &Unit) -> Piece {
    let width = if unit.is_wide { 2.0 * BOX_WIDTH } else { BOX_WIDTH };
    let (bold, room) = (Style { is_bold: true, ..SMALL }, width - 16.0);
    let texts = [(&unit.kind, bold), (&unit.name, SMALL)].into_iter();
    let texts = texts.chain(unit.remarks.iter().map(|remark| (remark, FAINT)));
    let wrapped = |(text, style): (&String, Style)| {
        style.wrapped(text, room, 2).into_iter().map(move |line| (line, style))
    };
    let lines: Vec<_> = texts.flat_map(wrapped).collect();
    let height = lines.len() as f32 * ROW + 12.0;
    let mut drawing = Drawing::new(width, height);
    drawing.shapes.push(Shape::Box {
        at: [0.0; 2],
        size: [width, height],
        fill: unit.colour.towards(WHITE, 0.84),
        edge: Some(unit.colour),
        hint: [&unit.kind, &unit.name]
            .into_iter()
            .chain(&unit.remarks)
            .cloned()
            .collect::<Vec<_>>()
            .join("\n"),
    });
    for (row, (line, style)) in lines.into_iter().enumerate() {
        drawing.text([width / 2.0, 6.0 + (row as f32 + 0.5) * ROW], line, style.centred());
    }
    Piece { drawing, pipe: height / 2.0 }
}

fn mixing(mixer: &Unit, intake: &[Unit]) -> Piece {
    let (mut drawing, middle, mut pipe) = (Drawing::new(BOX_WIDTH, 14.0), BOX_WIDTH / 2.0, 0.0);
    drawing.text([middle, 6.0], "Outdoor air", SMALL.centred());
    for piece in intake.iter().chain([mixer]).map(boxed) {
        let top = drawing.height + 18.0;
        drawing.line([[middle, drawing.height], [middle, top - 4.0]], SLATE, PIPE);
        drawing.arrow([middle, top], [0.0, 1.0], SLATE);
        (drawing.height, pipe) = (top + piece.drawing.height, top + piece.pipe);
        drawing.place(piece.drawing, [0.0, top]);
    }
    Piece { drawing, pipe }
}

fn mark(text: &str, has_dot: bool) -> Piece {
    let lines = FAINT.wrapped(text, 104.0, 4);
    let width = lines.iter().map(|line| FAINT.width(line)).fold(0.0, f32::max) + 6.0;
    let pipe = lines.len() as f32 * ROW + 5.0;
    let mut drawing = Drawing::new(width, pipe + 4.0);
    drawing.line([[0.0, pipe], [width, pipe]], SLATE, PIPE);
    if has_dot {
        drawing.block([width / 2.0 - 4.0, pipe - 4.0], [8.0; 2], SLATE);
    }
    for (row, line) in lines.into_iter().enumerate() {
        drawing.text([width / 2.0, (row as f32 + 0.5) * ROW], line, FAINT.centred());
    }
    Piece { drawing, pipe }
}

fn series(mut pieces: Vec<Piece>, way: f32) -> Piece {
    if way < 0.0 {
        pieces.reverse();
    }
    let pipe = pieces.iter().map(|piece| piece.pipe).fold(0.0, f32::max);
    let mut all = Drawing::new(0.0, 0.0);
    for piece in pieces {
        if all.width > 0.0 {
            all.line([[all.width, pipe], [all.width + LEAD, pipe]], SLATE, PIPE);
            all.arrow([all.width + LEAD / 2.0 + 5.0 * way, pipe], [way, 0.0], SLATE);
            all.width += LEAD;
        }
        let corner = [all.width, pipe - piece.pipe];
        all.width += piece.drawing.width;
        all.height = all.height.max(corner[1] + piece.drawing.height);
        all.place(piece.drawing, corner);
    }
    Piece { drawing: all, pipe }
}

/// The flow comes and goes at the first branch, so that a long list hangs below its loop.
fn parallel(pieces: Vec<Piece>) -> Piece {
    let width = pieces.iter().map(|piece| piece.drawing.width).fold(0.0, f32::max) + LEAD;
    let (mut all, mut pipes) = (Drawing::new(width, 0.0), Vec::new());
    for Piece { drawing, pipe } in pieces {
        let top = if pipes.is_empty() { 0.0 } else { all.height + APART };
        let x = (width - drawing.width) / 2.0;
        all.line([[0.0, top + pipe], [x, top + pipe]], SLATE, PIPE);
        all.line([[width - x, top + pipe], [width, top + pipe]], SLATE, PIPE);
        all.height = top + drawing.height;
        all.place(drawing, [x, top]);
        pipes.push(top + pipe);
    }
    let [first, last] = [pipes.first(), pipes.last()].map(|pipe| pipe.copied().unwrap_or(0.0));
    for x in [0.0, width] {
        all.line([[x, first - PIPE / 2.0], [x, last + PIPE / 2.0]], SLATE, PIPE);
    }
    Piece { drawing: all, pipe: first }
}

fn cased(title: &str, inside: Piece) -> Piece {
    let width = inside.drawing.width + 2.0 * APART;
    let lines = FAINT.wrapped(title, width - 2.0 * APART, 3);
    let top = lines.len() as f32 * ROW + APART;
    let (height, pipe) = (top + inside.drawing.height + APART, top + inside.pipe);
    let mut all = Drawing::new(width, height);
    let (fill, edge) = (GREY.towards(WHITE, 0.9), Some(GREY));
    all.shapes.push(Shape::Box {
        at: [0.0; 2],
        size: [width, height],
        fill,
        edge,
        hint: title.into(),
    });
    for (row, line) in lines.into_iter().enumerate() {
        all.text([APART, 5.0 + (row as f32 + 0.5) * ROW], line, FAINT);
    }
    all.line([[0.0, pipe], [APART, pipe]], SLATE, PIPE);
    all.line([[width - APART, pipe], [width, pipe]], SLATE, PIPE);
    all.place(inside.drawing, [APART, top]);
    Piece { drawing: all, pipe }
}
