//! PNGs, made with no browser.
//!
//! ```text
//! chart, building   a chart and a scene as drawings
//! solids, depth     surfaces as pixels; which surface each sample sees
//! axis, frame       ticks; titles and legends
//! font              text as outlines
//! ```

mod axis;
mod building;
mod chart;
mod depth;
pub(crate) mod font;
pub(crate) mod frame;
mod solids;

use tiny_skia::{
    Color, FillRule, LineJoin, Paint, Path, PathBuilder, Pixmap, PixmapPaint, PremultipliedColorU8,
    Rect, Stroke, Transform,
};

pub use self::building::Camera;
use crate::colours::Colour;
use crate::drawing::{Drawing, Shape, Spot};

/// Pixels for each of a drawing's.
const SCALE: f32 = 1.25;
/// Hosts shrink or refuse a longer side.
const LONGEST_SIDE: f32 = 1560.0;

impl Drawing {
    pub fn to_png(&self) -> Vec<u8> {
        let scale = SCALE.min(LONGEST_SIDE / self.width.max(self.height));
        let [width, height] = [self.width, self.height].map(|side| ((side * scale) as u32).max(1));
        let mut canvas = Pixmap::new(width, height).expect("its sides are in range");
        canvas.fill(Color::WHITE);
        for shape in &self.shapes {
            draw(&mut canvas, shape, Transform::from_scale(scale, scale));
        }
        encoded(&canvas).expect("memory can be written")
    }
}

/// Flat colours pack well with no filter and little effort, in a fifth of the usual time. The canvas
/// is opaque, so that its colours being premultiplied changes nothing.
fn encoded(canvas: &Pixmap) -> Result<Vec<u8>, png::EncodingError> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, canvas.width(), canvas.height());
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_deflate_compression(png::DeflateCompression::Level(1));
    encoder.set_filter(png::Filter::NoFilter);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(canvas.data())?;
    writer.finish()?;
    Ok(bytes)
}

/// `None` where a shape is empty or has no finite place.
fn draw(canvas: &mut Pixmap, shape: &Shape, place: Transform) -> Option<()> {
    let mut fill = |path: &Path, colour, place| {
        canvas.fill_path(path, &paint(colour), FillRule::Winding, place, None);
    };
    let pen = |width| Stroke { width, line_join: LineJoin::Bevel, ..Stroke::default() };
    match shape {
        Shape::Box { at, size, fill: colour, edge, .. } => {
            let path = PathBuilder::from_rect(Rect::from_xywh(at[0], at[1], size[0], size[1])?);
            fill(&path, *colour, place);
            canvas.stroke_path(&path, &paint((*edge)?), &pen(1.2), place, None);
        }
        Shape::Line { points, colour, width } => {
            canvas.stroke_path(&through(points)?, &paint(*colour), &pen(*width), place, None);
        }
        Shape::Area { points, fill: colour } => fill(&through(points)?, *colour, place),
        Shape::Text { at, text, style } => {
            let turn = if style.is_turned { -90.0 } else { 0.0 };
            let place = place.pre_translate(at[0], at[1]).pre_rotate(turn);
            fill(&font::outline(text, *style)?, style.colour, place);
        }
        Shape::Pixels { at, size, pixels } => {
            let place = place.pre_translate(at[0], at[1]);
            let place =
                place.pre_scale(size[0] / pixels.width() as f32, size[1] / pixels.height() as f32);
            canvas.draw_pixmap(0, 0, pixels.as_ref(), &PixmapPaint::default(), place, None);
        }
    }
    Some(())
}

fn paint(colour: Colour) -> Paint<'static> {
    let ([red, green, blue], mut paint) = (colour.parts(), Paint::default());
    paint.set_color_rgba8(red, green, blue, 255);
    paint
}

fn pixel(colour: Colour) -> PremultipliedColorU8 {
    let [red, green, blue] = colour.parts();
    PremultipliedColorU8::from_rgba(red, green, blue, 255).expect("it is opaque")
}

fn through(points: &[Spot]) -> Option<Path> {
    let (([x, y], rest), mut path) = (points.split_first()?, PathBuilder::new());
    path.move_to(*x, *y);
    rest.iter().for_each(|[x, y]| path.line_to(*x, *y));
    path.finish()
}
