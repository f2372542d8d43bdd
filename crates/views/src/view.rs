//! What a page shows, as data. Every string in it is plain text.

use serde::Serialize;
use serde_json::Value;

use crate::chart::Chart;
use crate::drawing::Drawing;
use crate::scene::Scene;

/// Of the JSON that a page reads.
const FORMAT: u8 = 1;

/// One answer in three forms.
pub struct Shown {
    pub view: View,
    pub picture: Option<Drawing>,
    /// The few figures that a reply gives.
    pub facts: Value,
}

#[derive(Serialize)]
pub struct View {
    format: u8,
    pub title: String,
    pub subtitle: String,
    /// With more than one, the page numbers them and lists its contents.
    pub sections: Vec<Section>,
}

#[derive(Serialize)]
pub struct Section {
    pub title: String,
    pub blocks: Vec<Block>,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Block {
    Text(String),
    Warning(String),
    Figures(Vec<Figure>),
    Table(Table),
    Chart(Chart),
    Scene(Scene),
    Diagram {
        title: String,
        drawing: Drawing,
    },
    /// A PNG in base64.
    Image {
        data: String,
        description: String,
    },
    /// One option is shown at a time. A search looks through the tables of all of them.
    Choice {
        label: String,
        options: Vec<Section>,
        chosen: usize,
        has_search: bool,
    },
}

#[derive(Serialize)]
pub struct Figure {
    pub label: String,
    pub value: String,
    pub unit: String,
}

#[derive(Default, Serialize)]
pub struct Table {
    pub title: String,
    pub columns: Vec<String>,
    /// Each begins with its label.
    pub rows: Vec<Vec<String>>,
}

impl View {
    pub fn new(title: impl Into<String>, subtitle: impl Into<String>, blocks: Vec<Block>) -> Self {
        Self::with_sections(title, subtitle, vec![Section::new("", blocks)])
    }

    pub fn with_sections(
        title: impl Into<String>,
        subtitle: impl Into<String>,
        sections: Vec<Section>,
    ) -> Self {
        Self { format: FORMAT, title: title.into(), subtitle: subtitle.into(), sections }
    }

    /// Whether its page has to carry the chart library.
    pub fn has_charts(&self) -> bool {
        self.sections.iter().any(Section::has_charts)
    }

    /// With no `<`, so that it can stand inside a script element.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("it has no maps").replace('<', "\\u003c")
    }
}

impl Section {
    pub fn new(title: impl Into<String>, blocks: Vec<Block>) -> Self {
        Self { title: title.into(), blocks }
    }

    fn has_charts(&self) -> bool {
        self.blocks.iter().any(|block| match block {
            Block::Chart(_) | Block::Scene(_) => true,
            Block::Choice { options, .. } => options.iter().any(Self::has_charts),
            _ => false,
        })
    }
}

impl Shown {
    /// A page of these charts, and a picture of them one above the other.
    pub fn charts(title: &str, subtitle: &str, charts: Vec<Chart>, facts: Value) -> Self {
        let picture = Some(Drawing::of_charts(&charts));
        let blocks = charts.into_iter().map(Block::Chart).collect();
        Self { view: View::new(title, subtitle, blocks), picture, facts }
    }
}

impl Figure {
    pub fn new(label: &str, value: f64, unit: &str) -> Self {
        Self { label: label.into(), value: crate::words::figure(value), unit: unit.into() }
    }
}

impl Table {
    pub fn new(title: &str, columns: &[&str], rows: Vec<Vec<String>>) -> Self {
        Self { title: title.into(), columns: columns.iter().map(|&it| it.into()).collect(), rows }
    }
}
