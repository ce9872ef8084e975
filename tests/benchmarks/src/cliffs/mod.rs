//! Worlds in which one of Vixen's costs could jump, each beside a plain one.

mod editor;
mod files;
mod game_code;
mod growth;
mod language_server;
mod padding;
mod peaks;
mod relations;
mod saves;
mod scenes;

use peers::frames::Frame;

use crate::Result;
use crate::markdown::{self, figure, times};
use crate::method::Method;
use crate::options::Options;
use crate::vixen::frames;
use crate::vixen::frames::Watching;
use padding::Field;
use relations::Shape;
use saves::Content;
use scenes::Ids;

/// Gives the cost of the plain case, and then that of the other.
type Cliff = fn(Method) -> [f64; 2];

#[rustfmt::skip]
const CLIFFS: &[(&str, Cliff)] = &[
    ("Game code, a long body: by `for`; by `for_each` (ns each)", game_code::long_body),
    ("Game code, p += v * dt: by `for_each`; by `map` and `for_each` (ns each)", game_code::adapters),
    ("Game code, p += v * dt: by `for_each`; by `par_for_each` (ns each)", game_code::light_work_on_threads),
    ("Game code, exchanging two tags through commands: one insert or remove; both (ns each)", game_code::exchange_tags),
    ("Game code, snapshot and restore of 100k: 1% have changed; all (µs)", game_code::roll_back),
    ("Game code, the bullet hell at ten times its size: two threads; one (µs)", |method| game_code::on_two_threads(method, frames::bullets::frame)),
    ("Game code, the army at ten times its size: two threads; one (µs)", |method| game_code::on_two_threads(method, frames::army::frame)),
    ("Watching the battle: plain; with timings (µs)", |method| game_code::watched(method, Frame::Battle, Watching::Timings)),
    ("Watching the bullet hell: plain; with timings (µs)", |method| game_code::watched(method, Frame::Bullets, Watching::Timings)),
    ("Watching the army: plain; with timings (µs)", |method| game_code::watched(method, Frame::Army, Watching::Timings)),
    ("Watching the colony: plain; with timings (µs)", |method| game_code::watched(method, Frame::Colony, Watching::Timings)),
    ("Watching the battle: plain; recorded (µs)", |method| game_code::watched(method, Frame::Battle, Watching::Recording)),
    ("Watching the bullet hell: plain; recorded (µs)", |method| game_code::watched(method, Frame::Bullets, Watching::Recording)),
    ("Watching the army: plain; recorded (µs)", |method| game_code::watched(method, Frame::Army, Watching::Recording)),
    ("Watching the colony: plain; recorded (µs)", |method| game_code::watched(method, Frame::Colony, Watching::Recording)),
    ("Despawn 100k, shuffled: plain; parented (ns each)", scenes::despawn_parented),
    ("Despawn 100k, shuffled: plain; loaded (ns each)", |method| scenes::despawn_loaded(method, Ids::None)),
    ("Despawn 100k, shuffled: plain; loaded with ids (ns each)", |method| scenes::despawn_loaded(method, Ids::All)),
    ("An entity of 24 B: plain; loaded (bytes)", |_| scenes::weigh_loaded(Ids::None)),
    ("An entity of 24 B: plain; loaded with an id (bytes)", |_| scenes::weigh_loaded(Ids::All)),
    ("Spawn a scene of 200k: no hook; one hooked entity (ns each)", scenes::spawn_hooked),
    ("Spawn a scene of 200k: no hook; one hooked entity (bytes each)", |_| scenes::weigh_hooked()),
    ("Send 1,000 movers to another world: as snapshot bytes; as a binary save (ns each)", |method| saves::travel(method, Content::Movers, 1_000)),
    ("Send 100k movers to another world: as snapshot bytes; as a binary save (ns each)", |method| saves::travel(method, Content::Movers, 100_000)),
    ("Send a level of 100k with parents, texts and lists: as snapshot bytes; as a binary save (ns each)", |method| saves::travel(method, Content::Squads, 100_000)),
    ("`capture_game` of such a level: 250,000 entities; 1,000,000 (ms)", saves::capture),
    ("A checksum of 100k poses: all numbers; with a `bool` (ns each)", |method| padding::compare(method, Field::Flag, padding::checksum)),
    ("A checksum of 100k poses: all numbers; with a `Text` (ns each)", |method| padding::compare(method, Field::Text, padding::checksum)),
    ("Write and read a binary save of 100k poses: all numbers; with a `bool` (ns each)", |method| padding::compare(method, Field::Flag, padding::write_and_read)),
    ("Write and read a binary save of 100k poses: all numbers; with a `Text` (ns each)", |method| padding::compare(method, Field::Text, padding::write_and_read)),
    ("A replica's tick while 10,000 move: no hook; an `on_set` for each (µs)", crate::replication::hooked_client),
    ("A file of 20,000 entities: a plain load; `set` and `check` (ms)", |method| files::edit(method, |file| file.set("e9000", "Velocity.y", "2").unwrap())),
    ("A file of 20,000 entities: a plain load; `create` and `check` (ms)", |method| files::edit(method, |file| file.create("new", Some("e9000")).unwrap())),
    ("A file of 20,000 entities: a plain load; `delete` and `check` (ms)", |method| files::edit(method, |file| drop(file.delete("e9000").unwrap()))),
    ("A file of 20,000 entities: a plain load; `rename` and `check` (ms)", |method| files::edit(method, |file| drop(file.rename("e9000", "new").unwrap()))),
    ("A file of 20,000 entities: a plain load; `set_enabled` on a part and `check` (ms)", |method| files::edit(method, |file| file.set_enabled("lamp/bulb", None, false).unwrap())),
    ("A file of 20,000 entities: a plain load; `sync` and `write` (ms)", files::save),
    ("The editor on 20,000 entities: a plain load; an edit, and its problems on another thread (ms)", editor::edit),
    ("The editor on 20,000 entities: a plain load; a save (ms)", editor::save),
    ("The editor on 20,000 entities: a plain load; a merge (ms)", editor::merge),
    ("The language server on 20,000 entities: a plain load; a key, and the completion of a component (ms)", |method| language_server::complete(method, "(components: {Vel")),
    ("The language server on 20,000 entities: a plain load; a key, and the completion of an id (ms)", |method| language_server::complete(method, "(parent: \"e19")),
    ("The language server on 20,000 entities: a plain load; a key, and the diagnostics (ms)", |method| language_server::check(method, "(components: {Velocity: (1, 2)}),")),
    ("The language server on 20,000 entities: a plain load; a key that breaks the syntax, and the diagnostics (ms)", |method| language_server::check(method, "(components: {Vel),")),
    ("The language server on 20,000 entities: a plain load; a key that leaves an unknown id, and the diagnostics (ms)", |method| language_server::check(method, "(parent: \"e19x\"),")),
    ("Reload a chain as a flat tree: 10,000 entities; 40,000 (ms)", files::flatten_chain),
    ("Spawn a scene and `set_id`: 2,500 times; 10,000 (ms)", files::spawn_and_name),
    ("16 queries over 16,384 tables: after one new table; after two (µs)", growth::match_new_tables),
    ("Roll back 100 entities after a peak of 100k: copying the slots; snapshot and restore (µs)", peaks::roll_back),
    ("Memory of 100 entities: with no peak; after a peak of 100k (KiB)", |_| peaks::weigh_after(|_| {})),
    ("Memory of 100 entities: with no peak; after that and `shrink_to_fit` (KiB)", |_| peaks::weigh_after(vixen_ecs::World::shrink_to_fit)),
    ("Isotope keys on one entity, shuffled: 10,000; 40,000 (µs)", |method| growth::fourfold(method, 10_000, growth::add_keys)),
    ("A chain built from the bottom, with an `on_dirty`: 1,000; 4,000 (µs)", |method| growth::fourfold(method, 1_000, growth::build_chain)),
    ("Build a schedule, and run it once: 250 systems; 1,000 (µs)", |method| growth::fourfold(method, 250, growth::build_schedule)),
    ("Build a chain: 250,000 edges; 1,000,000 (ms)", |method| relations::build(method, Shape::Chain)),
    ("Despawn a chain, by `despawn_with_target`: 250,000 edges; 1,000,000 (ms)", |method| relations::despawn(method, Shape::Chain)),
    ("Build a ring: 250,000 edges; 1,000,000 (ms)", |method| relations::build(method, Shape::Ring)),
    ("Despawn a ring, by `despawn_with_target`: 250,000 edges; 1,000,000 (ms)", |method| relations::despawn(method, Shape::Ring)),
    ("Build a star of one target: 250,000 edges; 1,000,000 (ms)", |method| relations::build(method, Shape::StarIn)),
    ("Despawn the one target of a star: 250,000 edges; 1,000,000 (ms)", |method| relations::despawn(method, Shape::StarIn)),
    ("Build a star of one source: 250,000 edges; 1,000,000 (ms)", |method| relations::build(method, Shape::StarOut)),
    ("Despawn the one source of a star: 250,000 edges; 1,000,000 (ms)", |method| relations::despawn(method, Shape::StarOut)),
    ("Add and remove one edge: each end has 10 others; 100,000 (ns)", |method| relations::add_and_remove(method, [10, 100_000])),
    ("Despawn 100k with no edges, shuffled: no relation; others have four kinds (ns each)", relations::despawn_unrelated),
];

pub fn print(options: &Options) -> Result<()> {
    let cliffs = options.filter.choose(CLIFFS)?;
    markdown::print_header("Vixen", ["First", "Second", "Ratio"].map(String::from));
    for (name, measure) in cliffs {
        let [plain, other] = measure(options.method);
        markdown::print_row(name, [figure(plain), figure(other), times(other / plain)]);
    }
    println!("\nThe ratio is the second over the first. At four times the size, 4x is linear.");
    Ok(())
}

fn microseconds(work: impl FnOnce()) -> f64 {
    peers::sample::time(work).cost() / 1e3
}
