//! The ratios as an SVG bar chart.

use crate::cases::Target;
use crate::comparison::{Comparison, Lead, Library};

// Middle tones, which read on a light page and on a dark one.
const INK: &str = "#777f89";
const NAMED_PEER: &str = "#e06c1f";
const FASTEST_PEER: &str = "#3d8bd4";

const WIDTH: f64 = 900.0;
const NAMES_END: f64 = 300.0;
/// Leaves room for the label of the longest bar.
const PLOT: (f64, f64) = (NAMES_END + 15.0, WIDTH - 105.0);
const HEADER_HEIGHT: f64 = 80.0;
const BAR_HEIGHT: f64 = 11.0;
const BAR_PITCH: f64 = 14.0;
const ROW_GAP: f64 = 10.0;

struct Bar {
    lead: Lead,
    target: Option<f64>,
}

/// A bar for each target, and one for the fastest peer unless it has one already.
fn bars(comparison: &Comparison) -> Vec<Bar> {
    let named = comparison.case.targets.iter().filter_map(|target| match *target {
        Target::Lead(peers, ratio) => {
            Some(Bar { lead: comparison.lead_over(peers)?, target: Some(ratio) })
        }
        Target::AtMost(_) => None,
    });
    let mut bars: Vec<_> = named.collect();
    if let Some(fastest) = comparison.lead_over(&Library::PEERS)
        && bars.iter().all(|bar| bar.lead.peer != fastest.peer)
    {
        bars.push(Bar { lead: fastest, target: None });
    }
    bars
}

/// Logarithmic, so that twice as fast and twice as slow are bars of one length.
struct Axis {
    least: f64,
    most: f64,
}

impl Axis {
    fn spanning<'a>(bars: impl Iterator<Item = &'a Bar>) -> Self {
        let ratios = bars.flat_map(|bar| bar.target.into_iter().chain([bar.lead.ratio]));
        ratios.fold(Self { least: 1.0, most: 2.0 }, |axis, ratio| Self {
            least: axis.least.min(ratio),
            most: axis.most.max(ratio),
        })
    }

    fn x(&self, ratio: f64) -> f64 {
        PLOT.0 + (PLOT.1 - PLOT.0) * (ratio / self.least).log(self.most / self.least)
    }

    fn marks(&self) -> impl Iterator<Item = f64> {
        let marks = (-3..4).flat_map(|power| [1.0, 3.0].map(|digit| digit / 10_f64.powi(-power)));
        marks.filter(|mark| (self.least..=self.most).contains(mark))
    }
}

#[derive(Default)]
struct Canvas(String);

impl Canvas {
    fn rectangle(&mut self, x: f64, y: f64, width: f64, height: f64, fill: &str) {
        let place = format!(r#"x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}""#);
        self.0 += &format!("<rect {place} fill=\"{fill}\"/>\n");
    }

    /// Centred on `y`.
    fn text(&mut self, x: f64, y: f64, anchor: &str, size: f64, text: &str) {
        let place = format!(r#"x="{x:.1}" y="{:.1}" text-anchor="{anchor}""#, y + size * 0.35);
        self.0 += &format!("<text {place} font-size=\"{size}\">{text}</text>\n");
    }

    fn target_mark(&mut self, x: f64, y: f64) {
        self.rectangle(x - 1.25, y - 1.5, 2.5, BAR_HEIGHT + 3.0, INK);
    }

    fn header(&mut self) {
        let title = "The peer's cost over Vixen's: right of 1x, Vixen is ahead";
        self.text(WIDTH / 2.0, 16.0, "middle", 15.0, title);
        let (y, middle) = (36.0, 36.0 + BAR_HEIGHT / 2.0);
        self.rectangle(230.0, y, BAR_HEIGHT, BAR_HEIGHT, NAMED_PEER);
        self.text(247.0, middle, "start", 12.0, "The peer that the target names");
        self.target_mark(465.0, y);
        self.text(473.0, middle, "start", 12.0, "Target");
        self.rectangle(540.0, y, BAR_HEIGHT, BAR_HEIGHT, FASTEST_PEER);
        self.text(557.0, middle, "start", 12.0, "The fastest peer, if another");
    }

    fn grid(&mut self, axis: &Axis, height: f64) {
        for mark in axis.marks() {
            let (x, top) = (axis.x(mark), HEADER_HEIGHT - 5.0);
            let thickness = if mark == 1.0 { 1.0 } else { 0.2 };
            self.rectangle(x - thickness / 2.0, top, thickness, height - top, INK);
            self.text(x, top - 9.0, "middle", 11.0, &format!("{mark}x"));
        }
    }

    fn bar(&mut self, axis: &Axis, y: f64, bar: &Bar) {
        let (level, end) = (axis.x(1.0), axis.x(bar.lead.ratio));
        let colour = if bar.target.is_some() { NAMED_PEER } else { FASTEST_PEER };
        self.rectangle(level.min(end), y, (end - level).abs(), BAR_HEIGHT, colour);
        let target = bar.target.map(|target| axis.x(target));
        if let Some(x) = target {
            self.target_mark(x, y);
        }
        let clear_of_all = target.unwrap_or(level).max(level).max(end) + 6.0;
        self.text(clear_of_all, y + BAR_HEIGHT / 2.0, "start", 11.0, &bar.lead.describe());
    }
}

pub fn draw(comparisons: &[Comparison]) -> String {
    let rows: Vec<_> = comparisons.iter().map(|row| (row.case.name, bars(row))).collect();
    let axis = Axis::spanning(rows.iter().flat_map(|(_, bars)| bars));
    let height_of = |bars: &[Bar]| bars.len() as f64 * BAR_PITCH + ROW_GAP;
    let height = HEADER_HEIGHT + rows.iter().map(|(_, bars)| height_of(bars)).sum::<f64>();

    let mut canvas = Canvas::default();
    canvas.header();
    canvas.grid(&axis, height);
    let mut top = HEADER_HEIGHT;
    for (name, bars) in &rows {
        let middle = top + ((bars.len() - 1) as f64 * BAR_PITCH + BAR_HEIGHT) / 2.0;
        canvas.text(NAMES_END, middle, "end", 12.0, name);
        for (index, bar) in bars.iter().enumerate() {
            canvas.bar(&axis, top + index as f64 * BAR_PITCH, bar);
        }
        top += height_of(bars);
    }

    let size = format!(r#"width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}""#);
    let style = format!(r#"font-family="Helvetica, Arial, sans-serif" fill="{INK}""#);
    format!("<svg xmlns=\"http://www.w3.org/2000/svg\" {size} {style}>\n{}</svg>\n", canvas.0)
}
