//! Hidden surfaces, by keeping the nearest one for each pixel. Sorting whole surfaces by distance
//! would go wrong wherever a long one passes a short one.

use bem_building::geometry::{Point, Polygon};

pub const NOTHING: u32 = u32::MAX;

pub struct DepthBuffer {
    width: usize,
    nearness: Vec<f32>,
    /// What each pixel sees, row by row.
    pub seen: Vec<u32>,
}

impl DepthBuffer {
    pub fn new(width: usize, height: usize) -> Self {
        let pixels = width * height;
        Self { width, nearness: vec![f32::MIN; pixels], seen: vec![NOTHING; pixels] }
    }

    pub fn clear(&mut self) {
        self.nearness.fill(f32::MIN);
        self.seen.fill(NOTHING);
    }

    /// The points are in pixels: right, down and towards the eye. The outline may be concave.
    pub fn fill(&mut self, points: Vec<Point>, id: u32) {
        let polygon = Polygon(points);
        let ([nx, ny, nz], points) = (polygon.area_vector(), &polygon.0);
        if nz.abs() < 1e-6 {
            return;
        }
        let mean =
            |axis: usize| points.iter().map(|it| it[axis]).sum::<f64>() / points.len() as f64;
        let (slope_x, slope_y) = (-nx / nz, -ny / nz);
        let at_origin = mean(2) - slope_x * (mean(0) - 0.5) - slope_y * (mean(1) - 0.5);
        // The first pixel whose centre is past a place.
        let first = |place: f64, limit: usize| ((place - 0.5).ceil() as usize).min(limit);
        let height = self.seen.len() / self.width;
        let mut crossings = Vec::new();
        for (a, b) in points.iter().zip(points.iter().cycle().skip(1)) {
            for row in first(a[1].min(b[1]), height)..first(a[1].max(b[1]), height) {
                let x = a[0] + (b[0] - a[0]) * (row as f64 + 0.5 - a[1]) / (b[1] - a[1]);
                crossings.push((row, first(x, self.width)));
            }
        }
        crossings.sort_unstable();
        for pair in crossings.chunks_exact(2) {
            let ((row, from), (_, to)) = (pair[0], pair[1]);
            let span = row * self.width + from..row * self.width + to.max(from);
            let mut nearness = at_origin + slope_x * from as f64 + slope_y * row as f64;
            for (nearest, seen) in self.nearness[span.clone()].iter_mut().zip(&mut self.seen[span])
            {
                if nearness as f32 > *nearest {
                    (*nearest, *seen) = (nearness as f32, id);
                }
                nearness += slope_x;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn surfaces_that_pass_through_each_other_each_show_where_they_are_nearer() {
        let strip = |left, right| {
            vec![[0.0, 0.0, left], [4.0, 0.0, right], [4.0, 2.0, right], [0.0, 2.0, left]]
        };
        let mut buffer = DepthBuffer::new(4, 2);
        buffer.fill(strip(1.0, -1.0), 1);
        buffer.fill(strip(-1.0, 1.0), 2);
        assert_eq!(buffer.seen, [1, 1, 2, 2, 1, 1, 2, 2]);

        // An L leaves its notch as it was.
        let corners = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [3.0, 1.0], [3.0, 2.0], [0.0, 2.0]];
        buffer.fill(corners.map(|[x, y]| [x, y, 5.0]).into(), 3);
        assert_eq!(buffer.seen, [3, 1, 2, 2, 3, 3, 3, 2]);
    }
}
