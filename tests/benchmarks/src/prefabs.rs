//! Loading instances and reloading, each beside Vixen's own plainer way to the same world.

use std::fmt::Write;

use bytemuck::Zeroable;
use peers::checksum::Checksum;
use peers::sample::{Sample, time};
use vixen_ecs::prelude::*;
use vixen_scene::{Loader, Scene};

use crate::Result;
use crate::markdown::{self, figure, times};
use crate::method::Method;
use crate::options::Options;
use crate::vixen::components::{Position, Row, RowRef, rows};
use crate::vixen::prefabs::{checksum_of_trees, tree};

const COUNT: usize = 10_000;

#[derive(Clone, Zeroable, Component)]
struct Sign {
    text: Text,
    points_to: Entity,
}

/// Gives the cost of a job and that of the plainer way.
type Measure = fn(Method, &str) -> Result<Vec<Option<f64>>>;

const CASES: [(&str, Measure); 4] = [
    ("Load 10k instances of five, beside their flat text", load),
    ("Reload one value among 10k rows, beside spawning them", |method, name| {
        reload(method, name, |at| format!("id: \"row {at}\", components: {{"))
    }),
    ("Reload the same, with no ids", |method, name| {
        reload(method, name, |_| "components: {".to_owned())
    }),
    ("Reload the same, with a text and a reference in each", |method, name| {
        let sign = |at| format!("Sign: (text: \"To {at}\", points_to: \"row {}\")", at / 2);
        reload(method, name, |at| format!("id: \"row {at}\", components: {{{}, ", sign(at)))
    }),
];

pub fn print(options: &Options) -> Result<()> {
    let chosen = options.filter.choose(&CASES)?;
    let columns = ["Cost", "Beside", "Ratio"];
    markdown::print_header("Vixen, ns per instance or row", columns.map(String::from));
    for (name, measure) in chosen {
        let totals = measure(options.method, name)?;
        let [cost, other] = [0, 1].map(|side| totals[side].unwrap() / COUNT as f64);
        markdown::print_row(name, [figure(cost), figure(other), times(other / cost)]);
    }
    Ok(())
}

/// Each instance has an id and one `set`. Both sides go from bytes to live entities.
fn load(method: Method, name: &str) -> Result<Vec<Option<f64>>> {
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
    method.race(name, &["instances", "flat"], |side| {
        let (mut world, read) =
            (World::new(), || if side == 0 { nested() } else { Scene::from_ron(&flat).unwrap() });
        vec![time(|| read().spawn(&mut world)).checked(checksum_of_trees(&world))]
    })
}

/// `start` gives the text of a row up to its own components. Neither side reads a text.
fn reload(method: Method, name: &str, start: impl Fn(usize) -> String) -> Result<Vec<Option<f64>>> {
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
    method.race(name, &["reload", "spawn"], |side| -> Vec<Sample> {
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
