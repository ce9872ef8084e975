//! Loading instances and reloading, each beside Vixen's own plainer way to the same world.

use std::fmt::Write;

use bytemuck::Zeroable;
use peers::checksum::Checksum;
use peers::sample::{Sample, time};
use vixen_ecs::prelude::*;
use vixen_scene::{Loader, Scene};

use crate::markdown::{self, figure, times};
use crate::rounds::race;
use crate::vixen::components::{Position, Row, RowRef, rows};
use crate::vixen::prefabs::{checksum_of_trees, tree};
use crate::{Filter, Result};

const COUNT: usize = 10_000;

#[derive(Clone, Zeroable, Component)]
struct Sign {
    text: Text,
    points_to: Entity,
}

struct Case {
    name: &'static str,
    /// Gives the cost of the job and that of the plainer way.
    measure: fn(&str) -> Result<[Option<f64>; 2]>,
    /// The least that the second may be, over the first.
    target: f64,
}

const CASES: [Case; 4] = [
    Case { name: "Load 10k instances of five, beside their flat text", measure: load, target: 3.0 },
    Case {
        name: "Reload one value among 10k rows, beside spawning them",
        measure: |name| reload(name, |at| format!("id: \"row {at}\", components: {{")),
        target: 0.2,
    },
    Case {
        name: "Reload the same, with no ids",
        measure: |name| reload(name, |_| "components: {".to_owned()),
        target: 0.2,
    },
    Case {
        name: "Reload the same, with a text and a reference in each",
        measure: |name| {
            let sign = |at| format!("Sign: (text: \"To {at}\", points_to: \"row {}\")", at / 2);
            reload(name, |at| format!("id: \"row {at}\", components: {{{}, ", sign(at)))
        },
        target: 0.2,
    },
];

pub fn print(filter: &Filter) -> Result<()> {
    let chosen = filter.choose(&CASES, |row| row.name)?;
    let columns = ["Cost", "Beside", "Ratio", "Target", "Met"];
    markdown::print_header("Vixen, ns per instance or row", columns.map(String::from));
    for &Case { name, measure, target } in chosen {
        let [cost, other] = measure(name)?.map(|total| total.unwrap() / COUNT as f64);
        let met = if other / cost >= target { "yes" } else { "**no**" };
        let cells =
            [figure(cost), figure(other), times(other / cost), format!("{target}x"), met.into()];
        markdown::print_row(name, cells);
    }
    Ok(())
}

/// Each instance has an id and one `set`. Both sides go from bytes to live entities.
fn load(name: &str) -> Result<[Option<f64>; 2]> {
    let mut level = "(entities: [\n".to_owned();
    for (at, (_, Position(place), ..)) in rows(COUNT).enumerate() {
        let set = format!("{{\"Position\": {:?}}}", (place.x, place.y, place.z));
        writeln!(level, "    (id: \"tower {at}\", prefab: \"tower.ron\", set: {set}),")?;
    }
    let (level, prefab) = (level + "])", tree().to_ron());
    let nested = || {
        let (level, prefab) = (level.clone(), prefab.clone());
        let read =
            move |path: &str| Ok(if path == "tower.ron" { &prefab } else { &level }.clone().into());
        Loader::from_fn(read).load("level.ron").unwrap()
    };
    let flat = nested().to_ron();
    race(name, ["instances", "flat"], |side| {
        let (mut world, read) =
            (World::new(), || if side == 0 { nested() } else { Scene::from_ron(&flat).unwrap() });
        vec![time(|| read().spawn(&mut world)).checked(checksum_of_trees(&world))]
    })
}

/// `start` gives the text of a row up to its own components. Neither side reads a text.
fn reload(name: &str, start: impl Fn(usize) -> String) -> Result<[Option<f64>; 2]> {
    let text = |changed: usize| {
        let row = |(at, (transform, position, rotation, velocity)): (usize, Row)| {
            let (matrix, position) =
                (transform.0.to_cols_array(), position.0.with_y(f32::from(at == changed)));
            let [position, rotation, velocity] =
                [position, rotation.0, velocity.0].map(|it| it.to_array());
            format!(
                "({}Transform: {matrix:?}, Position: {position:?}, Rotation: {rotation:?}, Velocity: {velocity:?}}}),\n",
                start(at)
            )
        };
        format!("(entities: [{}])", rows(COUNT).enumerate().map(row).collect::<String>())
    };
    let (old, new) = (Scene::from_ron(&text(COUNT))?, text(COUNT / 2));
    race(name, ["reload", "spawn"], |side| -> Vec<Sample> {
        // A scene keeps what its first use works out, so each round has a new one.
        let (mut world, new) = (World::new(), Scene::from_ron(&new).unwrap());
        let checksum = |world: &World| Checksum::of(world.query::<RowRef>());
        if side == 1 {
            return vec![time(|| new.spawn(&mut world)).checked(checksum(&world))];
        }
        let mut level = old.spawn(&mut world);
        vec![time(|| level.reload(&mut world, &new).unwrap()).checked(checksum(&world))]
    })
}
