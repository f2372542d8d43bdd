//! Charts as drawings.

use tiny_skia::Pixmap;

use super::axis::Scale;
use super::frame::{self, MARGIN, WIDTH};
use super::{SCALE, pixel};
use crate::chart::{Axis, Bars, Chart, DAY_SECONDS, HeatMap, Line, Plot, Stroke, range};
use crate::colours::{Colour, GREY, RULE};
use crate::drawing::{Drawing, Shape, Spot, Style};
use crate::words::figure;

/// The room under the plot for ticks and a title.
const FOOT: f32 = 46.0;

impl Drawing {
    /// One above the other.
    pub fn of_charts<'a>(charts: impl IntoIterator<Item = &'a Chart>) -> Self {
        let charts: Vec<_> = charts.into_iter().collect();
        let height = if charts.len() > 1 { 280.0 } else { 400.0 };
        Self::stack(charts.into_iter().flat_map(|chart| {
            let (plot, entries): (_, Vec<_>) = match &chart.plot {
                Plot::Lines { axis, lines: all } => (
                    lines(axis, all, &chart.quantity, height),
                    all.iter().map(|line| (&*line.name, line.colour)).collect(),
                ),
                Plot::Bars(all) => (
                    bars(all, &chart.quantity, height),
                    all.series.iter().map(|bar| (&*bar.name, bar.colour)).collect(),
                ),
                Plot::HeatMap(map) => (heat_map(map, &chart.quantity, height), Vec::new()),
            };
            let named: Vec<_> = entries.into_iter().filter(|(name, _)| !name.is_empty()).collect();
            [frame::heading(&chart.title, &chart.note), plot, frame::legend(&named)]
        }))
    }
}

/// A drawing with a plot in it.
struct Panel {
    drawing: Drawing,
    left: f32,
    right: f32,
    top: f32,
    bottom: f32,
}

impl Panel {
    fn new(left: f32, right: f32, height: f32) -> Self {
        Self { drawing: Drawing::new(WIDTH, height), left, right, top: 14.0, bottom: height - FOOT }
    }

    /// With its upright axis drawn.
    fn beside(scale: &Scale, title: &str, right: f32, height: f32) -> Self {
        let widths = scale.ticks.iter().map(|(_, label)| Style::NOTE.width(label));
        let mut panel = Self::new(MARGIN + 28.0 + widths.fold(0.0, f32::max), right, height);
        for (value, label) in &scale.ticks {
            let y = panel.y(scale.share(*value));
            let colour = if *value == 0.0 { GREY } else { RULE };
            panel.drawing.line([[panel.left, y], [right, y]], colour, 1.0);
            panel.drawing.text([panel.left - 7.0, y], label, Style::NOTE.ending());
        }
        let turned = Style { is_turned: true, ..Style::LABEL.centred() };
        panel.drawing.text([MARGIN + 5.0, panel.y(0.5)], turned.fitted(title, height), turned);
        panel
    }

    fn x(&self, share: f32) -> f32 {
        self.left + share * (self.right - self.left)
    }

    fn y(&self, share: f32) -> f32 {
        self.bottom + share * (self.top - self.bottom)
    }

    fn level_axis(&mut self, scale: &Scale, title: &str) {
        for (value, label) in &scale.ticks {
            let (x, colour) =
                (self.x(scale.share(*value)), if *value == 0.0 { GREY } else { RULE });
            self.drawing.line([[x, self.top], [x, self.bottom + 4.0]], colour, 1.0);
            self.drawing.text([x, self.bottom + 14.0], label, Style::NOTE.centred());
        }
        self.drawing.text([self.x(0.5), self.bottom + 33.0], title, Style::LABEL.centred());
    }
}

fn lines(axis: &Axis, lines: &[Line], quantity: &str, height: f32) -> Drawing {
    let values = lines.iter().flat_map(|line| &line.y).map(|value| f64::from(*value));
    let up = Scale::rounded(range(values).unwrap_or_default());
    let span = range(lines.iter().flat_map(|line| line.x.iter().copied())).unwrap_or_default();
    let (across, title) = match axis {
        Axis::Time => (Scale::time(span), ""),
        Axis::HourOfDay => (Scale::hours_of_day(), "Time of day"),
        Axis::Number(title) => (Scale::rounded(span), title.as_str()),
    };
    let mut panel = Panel::beside(&up, quantity, WIDTH - 30.0, height);
    panel.level_axis(&across, title);
    // The highest goes behind, as a dense line hides what is under it.
    let mean =
        |line: &Line| line.y.iter().filter(|y| !y.is_nan()).sum::<f32>() / line.y.len() as f32;
    let mut lines: Vec<_> = lines.iter().map(|line| (mean(line), line)).collect();
    lines.sort_by(|a, b| b.0.total_cmp(&a.0));
    for (_, line) in lines {
        let spot =
            |(x, y): (&f64, &f32)| [panel.x(across.share(*x)), panel.y(up.share((*y).into()))];
        let spots: Vec<Spot> = line.x.iter().zip(&line.y).map(spot).collect();
        let (is_dense, drawing) = (spots.len() > 400, &mut panel.drawing);
        let width = if is_dense { 1.2 } else { 2.0 };
        for run in spots.split(|[_, y]| y.is_nan()) {
            if line.stroke == Stroke::Dots || run.len() == 1 {
                let side = if is_dense { 2.0 } else { 6.0 };
                for spot in run {
                    drawing.block(spot.map(|part| part - side / 2.0), [side; 2], line.colour);
                }
            } else if spots.len() > 2000 && line.x.is_sorted() {
                band(drawing, run, line.colour);
            } else if line.stroke == Stroke::Steps {
                let steps = run.windows(2).flat_map(|pair| [pair[0], [pair[1][0], pair[0][1]]]);
                drawing.line(steps.collect::<Vec<_>>(), line.colour, width);
            } else {
                drawing.line(run, line.colour, width);
            }
        }
    }
    panel.drawing
}

/// A line with more points than the picture has columns: each column is filled from its lowest to
/// its highest. Stroking it would look the same, and take far longer.
fn band(drawing: &mut Drawing, spots: &[Spot], colour: Colour) {
    let column = |spot: &Spot| (spot[0] * SCALE).floor();
    let mut before = spots.first().copied().unwrap_or_default();
    for within in spots.chunk_by(|a, b| column(a) == column(b)) {
        let heights = within.iter().chain([&before]).map(|spot| f64::from(spot[1]));
        let (top, bottom) = range(heights).unwrap_or_default();
        let [top, bottom] = [top, bottom].map(|y| (y as f32 * SCALE).round());
        let left = (column(&before) + 1.0).min(column(&within[0]));
        let (at, size) = ([left, top - 1.0], [column(&within[0]) + 1.0 - left, bottom - top + 2.0]);
        drawing.block(at.map(|part| part / SCALE), size.map(|part| part / SCALE), colour);
        before = within[within.len() - 1];
    }
}

/// One rectangle: from and to as shares of all categories, and as values.
struct Piece {
    along: [f32; 2],
    values: [f64; 2],
    colour: Colour,
}

/// With the place and value of each figure that is written at a bar's end.
fn pieces(bars: &Bars) -> (Vec<Piece>, Vec<(f32, f64)>) {
    let (mut pieces, mut ends) = (Vec::new(), Vec::new());
    let lanes = if bars.is_stacked { 1 } else { bars.series.len() } as f32;
    for category in 0..bars.categories.len() {
        let along = |lane: f32| {
            (category as f32 + 0.14 + 0.72 * lane / lanes) / bars.categories.len() as f32
        };
        // Above nothing, and below it.
        let mut reached = [0.0; 2];
        for (lane, bar) in bars.series.iter().enumerate() {
            let Some(&value) = bar.values.get(category).filter(|it| it.is_finite()) else {
                continue;
            };
            let side = &mut reached[usize::from(value < 0.0)];
            let (lane, from) = if bars.is_stacked { (0.0, *side) } else { (lane as f32, 0.0) };
            *side = from + value;
            let along = [along(lane), along(lane + 1.0)];
            pieces.push(Piece { along, values: [from, *side], colour: bar.colour });
            ends.extend((!bars.is_stacked).then_some(((along[0] + along[1]) / 2.0, value)));
        }
        // With parts on both sides, neither end is the total.
        if bars.is_stacked && reached.contains(&0.0) {
            ends.push((along(0.5), reached[0] + reached[1]));
        }
    }
    (pieces, ends)
}

fn bars(bars: &Bars, quantity: &str, height: f32) -> Drawing {
    let (pieces, ends) = pieces(bars);
    let (low, high) = range(pieces.iter().flat_map(|piece| piece.values)).unwrap_or_default();
    // There has to be room for the figures.
    let room = (high - low) * 0.08;
    let scale = Scale::rounded((if low < 0.0 { low - room } else { 0.0 }, high + room));
    let count = bars.categories.len() as f32;
    let middles =
        bars.categories.iter().enumerate().map(|(at, name)| ((at as f32 + 0.5) / count, name));
    let small = Style { size: 11.0, ..Style::LABEL };
    let mut panel;
    if bars.is_horizontal {
        let widest =
            bars.categories.iter().map(|name| Style::LABEL.width(name)).fold(0.0, f32::max);
        let widest = widest.min(280.0);
        let lanes = if bars.is_stacked { 1 } else { bars.series.len() } as f32;
        let band = (18.0 * lanes).max(if count < 7.0 { 40.0 } else { 24.0 });
        panel = Panel::new(MARGIN + widest + 10.0, WIDTH - 40.0, count * band + FOOT + 14.0);
        panel.level_axis(&scale, quantity);
        for (along, name) in middles {
            let at = [panel.left - 8.0, panel.y(1.0 - along)];
            panel.drawing.text(at, Style::LABEL.fitted(name, widest), Style::LABEL.ending());
        }
        for (along, value) in ends {
            let (gap, style) = if value < 0.0 { (-5.0, small.ending()) } else { (5.0, small) };
            let at = [panel.x(scale.share(value)) + gap, panel.y(1.0 - along)];
            panel.drawing.text(at, figure(value), style);
        }
    } else {
        panel = Panel::beside(&scale, quantity, WIDTH - 30.0, height);
        let band = (panel.right - panel.left) / count;
        for (along, name) in middles {
            for (row, line) in Style::LABEL.wrapped(name, band - 4.0, 2).into_iter().enumerate() {
                let at = [panel.x(along), panel.bottom + 14.0 * (row + 1) as f32];
                panel.drawing.text(at, line, Style::LABEL.centred());
            }
        }
        for (along, value) in ends.iter().filter(|_| ends.len() <= 16) {
            let y = panel.y(scale.share(*value)) + if *value < 0.0 { 9.0 } else { -9.0 };
            panel.drawing.text([panel.x(*along), y], figure(*value), small.centred());
        }
    }
    for Piece { along, values, colour } in pieces {
        let [a, b] = [0, 1].map(|end| match bars.is_horizontal {
            true => [panel.x(scale.share(values[end])), panel.y(1.0 - along[end])],
            false => [panel.x(along[end]), panel.y(scale.share(values[end]))],
        });
        let points = vec![a, [a[0], b[1]], b, [b[0], a[1]]];
        if values[0] != values[1] {
            panel.drawing.shapes.push(Shape::Area { points, fill: colour });
        }
    }
    panel.drawing
}

fn heat_map(map: &HeatMap, quantity: &str, height: f32) -> Drawing {
    let values = map.days.iter().flatten().map(|value| f64::from(*value));
    let scale = Scale::exact(range(values).unwrap_or_default());
    let mut panel = Panel::beside(&Scale::hours_of_day(), "Time of day", WIDTH - 125.0, height);
    let last = map.first_day + map.order.len() as f64 * DAY_SECONDS;
    panel.level_axis(&Scale::time((map.first_day, last)), "");
    let (columns, rows) = (map.order.len(), map.days.first().map_or(0, Vec::len));
    let size = [panel.right - panel.left, panel.bottom - panel.top];
    if let Some(mut pixels) = Pixmap::new(columns as u32, rows as u32) {
        for (at, place) in pixels.pixels_mut().iter_mut().enumerate() {
            let value = map.days[map.order[at % columns]].get(rows - 1 - at / columns);
            if let Some(&value) = value.filter(|value| value.is_finite()) {
                *place = pixel(Colour::on_scale(scale.share(value.into()).into()));
            }
        }
        let at = [panel.left, panel.top];
        panel.drawing.shapes.push(Shape::Pixels { at, size, pixels });
    }
    frame::colour_bar(
        &mut panel.drawing,
        [panel.right + 14.0, panel.top],
        size[1],
        &scale,
        quantity,
    );
    panel.drawing.height -= 16.0;
    panel.drawing
}
