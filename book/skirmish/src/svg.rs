//! The picture of a match.

use std::collections::BTreeMap;
use std::fmt::Write;

use glam::Vec2;
use vixen_ecs::prelude::*;

use crate::map::{self, BACKGROUND, Colour, LEGEND, Outline};

const SIDE: f32 = 800.0;
const LEGEND_HEIGHT: f32 = 30.0;
/// A longer step is a bot starting again from home, which leaves no trail.
const LONGEST_STEP: f32 = 2.0;

fn paint(property: &str, [red, green, blue, opacity]: Colour) -> String {
    format!(
        r##"{property}="#{red:02x}{green:02x}{blue:02x}" {property}-opacity="{:.2}""##,
        f32::from(opacity) / 255.0
    )
}

/// Draws the world from above, with the way that each team's bot has gone.
pub fn draw(world: &World, trails: &BTreeMap<(u32, Entity), Vec<Vec2>>) -> String {
    let figures = map::figures(world);
    let (centre, metres) = map::frame(&figures);
    let project = |ground: Vec2| (ground - centre) * (SIDE / metres) + SIDE / 2.0;
    let points = |corners: &[Vec2]| {
        corners
            .iter()
            .map(|&corner| project(corner))
            .map(|at| format!("{:.1},{:.1} ", at.x, at.y))
            .collect::<String>()
    };

    let height = SIDE + LEGEND_HEIGHT;
    let mut svg = format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {SIDE} {height}" width="{SIDE}" height="{height}">"#
    );
    _ = writeln!(svg, r#"<rect width="100%" height="100%" {}/>"#, paint("fill", BACKGROUND));
    for figure in &figures {
        let fill = paint("fill", figure.colour);
        _ = match figure.outline {
            Outline::Quad(corners) => {
                writeln!(svg, r#"<polygon points="{}" {fill}/>"#, points(&corners))
            }
            Outline::Disc(centre, radius) => {
                let at = project(centre);
                let radius = radius * SIDE / metres;
                writeln!(
                    svg,
                    r#"<circle cx="{:.1}" cy="{:.1}" r="{radius:.1}" {fill}/>"#,
                    at.x, at.y
                )
            }
        };
    }
    for (&(team, _), trail) in trails {
        let [red, green, blue, _] = map::team_colour(team);
        let stroke = paint("stroke", [red, green, blue, 150]);
        for leg in trail.chunk_by(|a, b| a.distance(*b) < LONGEST_STEP).filter(|leg| leg.len() > 1)
        {
            _ = writeln!(
                svg,
                r#"<polyline points="{}" fill="none" stroke-width="1.5" {stroke}/>"#,
                points(leg)
            );
        }
    }
    for ((colour, meaning), column) in LEGEND.into_iter().zip(0_u8..) {
        let x = 40.0 + f32::from(column) * 90.0;
        let y = SIDE + 4.0;
        _ = writeln!(svg, r#"<circle cx="{x}" cy="{y}" r="6" {}/>"#, paint("fill", colour));
        _ = writeln!(
            svg,
            r##"<text x="{}" y="{}" font-family="sans-serif" font-size="14" fill="#c8ced8">{meaning}</text>"##,
            x + 12.0,
            y + 5.0
        );
    }
    svg + "</svg>\n"
}
