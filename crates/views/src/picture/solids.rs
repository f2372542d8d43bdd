//! Surfaces as pixels, each of which is the mean of four samples.

use bem_building::geometry::Point;
use tiny_skia::Pixmap;

use super::depth::{DepthBuffer, NOTHING};
use crate::chart::range;
use crate::colours::Colour;

/// Rows of pixels that are worked out at once. All samples together would take 20 MB.
const BAND: usize = 16;

pub struct Outline {
    /// In samples: right, down and towards the eye.
    pub points: Vec<Point>,
    pub inside: Colour,
    pub edge: Colour,
}

/// Of so many samples each way, which are even numbers. With whether each outline's inside shows.
pub fn painted(outlines: &[Outline], columns: usize, rows: usize) -> (Pixmap, Vec<bool>) {
    let width = columns / 2;
    let mut pixels = Pixmap::new(width as u32, rows as u32 / 2).expect("its sides are in range");
    let reach = |it: &Outline| range(it.points.iter().map(|point| point[1])).unwrap_or_default();
    let reaches: Vec<_> = outlines.iter().map(reach).collect();
    let paints: Vec<_> = outlines.iter().map(|it| [it.inside, it.edge].map(spread)).collect();
    let mut is_seen = vec![false; outlines.len()];
    // A row more above and below tells where the edges are.
    let band_rows = 2 * BAND + 2;
    let mut buffer = DepthBuffer::new(columns, band_rows);
    for (number, band) in pixels.data_mut().as_chunks_mut().0.chunks_mut(BAND * width).enumerate() {
        let top = (2 * BAND * number) as f64 - 1.0;
        buffer.clear();
        for (id, (outline, &(first, last))) in (0..).zip(outlines.iter().zip(&reaches)) {
            if last >= top && first <= top + band_rows as f64 {
                buffer.fill(outline.points.iter().map(|&[x, y, z]| [x, y - top, z]).collect(), id);
            }
        }
        let seen = &buffer.seen;
        let mut sample = |at: usize| {
            let id = seen[at];
            if id == NOTHING {
                return 0;
            }
            let is_edge = seen[at - 1] != id
                || seen[at + 1] != id
                || seen[at - columns] != id
                || seen[at + columns] != id;
            is_seen[id as usize] |= !is_edge;
            paints[id as usize][usize::from(is_edge)]
        };
        for (row, line) in band.chunks_mut(width).enumerate() {
            for (at, pixel) in ((2 * row + 1) * columns..).step_by(2).zip(line) {
                let below = at + columns;
                let sum = sample(at) + sample(at + 1) + sample(below) + sample(below + 1);
                *pixel = [0, 16, 32, 48].map(|lane| (sum >> (lane + 2)) as u8);
            }
        }
    }
    (pixels, is_seen)
}

/// Red, green, blue and opacity in 16 bits each, so that one addition sums all four.
fn spread(colour: Colour) -> u64 {
    let [red, green, blue] = colour.parts().map(u64::from);
    red | (green << 16) | (blue << 32) | (255 << 48)
}
