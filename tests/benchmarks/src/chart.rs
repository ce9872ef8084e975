//! The ratios as an SVG bar chart.

use crate::comparison::Lead;

// Middle tones, which read on a light page and on a dark one.
const INK: &str = "#777f89";
const AHEAD: &str = "#3d8bd4";
const BEHIND: &str = "#e06c1f";

const WIDTH: f64 = 900.0;
const NAMES_END: f64 = 370.0;
/// Leaves room for the label of the longest bar.
const PLOT: (f64, f64) = (NAMES_END + 15.0, WIDTH - 105.0);
const HEADER_HEIGHT: f64 = 60.0;
const BAR_HEIGHT: f64 = 12.0;
const ROW_HEIGHT: f64 = 19.0;

/// Logarithmic, so that twice as fast and twice as slow are bars of one length.
struct Axis {
    least: f64,
    most: f64,
}

impl Axis {
    fn spanning(ratios: impl Iterator<Item = f64>) -> Self {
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
        let text = text.replace('&', "&amp;").replace('<', "&lt;");
        self.0 += &format!("<text {place} font-size=\"{size}\">{text}</text>\n");
    }

    fn grid(&mut self, axis: &Axis, height: f64) {
        for mark in axis.marks() {
            let (x, top) = (axis.x(mark), HEADER_HEIGHT - 5.0);
            let thickness = if mark == 1.0 { 1.0 } else { 0.2 };
            self.rectangle(x - thickness / 2.0, top, thickness, height - top, INK);
            self.text(x, top - 9.0, "middle", 11.0, &format!("{mark}x"));
        }
    }

    fn row(&mut self, axis: &Axis, y: f64, name: &str, lead: Lead) {
        let (level, end, middle) = (axis.x(1.0), axis.x(lead.ratio), y + BAR_HEIGHT / 2.0);
        let colour = if lead.ratio < 1.0 { BEHIND } else { AHEAD };
        self.text(NAMES_END, middle, "end", 12.0, &name.replace('`', ""));
        self.rectangle(level.min(end), y, (end - level).abs(), BAR_HEIGHT, colour);
        self.text(level.max(end) + 6.0, middle, "start", 11.0, &lead.describe());
    }
}

/// A bar for each named row, in their order.
pub fn draw(rows: &[(&str, Lead)]) -> String {
    let axis = Axis::spanning(rows.iter().map(|(_, lead)| lead.ratio));
    let top_of = |row: usize| HEADER_HEIGHT + row as f64 * ROW_HEIGHT;
    let height = top_of(rows.len());

    let mut canvas = Canvas::default();
    let title =
        "The fastest peer's cost over Vixen's: right of 1x Vixen is ahead, and left of it behind";
    canvas.text(WIDTH / 2.0, 16.0, "middle", 15.0, title);
    canvas.grid(&axis, height);
    for (row, &(name, lead)) in rows.iter().enumerate() {
        canvas.row(&axis, top_of(row), name, lead);
    }

    let size = format!(r#"width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}""#);
    let style = format!(r#"font-family="Helvetica, Arial, sans-serif" fill="{INK}""#);
    format!("<svg xmlns=\"http://www.w3.org/2000/svg\" {size} {style}>\n{}</svg>\n", canvas.0)
}
