//! Each call of a world, a query and commands beside the peers', in a small world and a large one.

use peers::calls::{CALLS, Call, CommandCall, GameCall, QueryCall, WorldCall};

use crate::comparison::Lead;
use crate::library::Library;
use crate::markdown::{self, figure, or_dash, with_commas};
use crate::options::Options;
use crate::{Result, vixen};

const SIZES: [usize; 2] = [100, 100_000];
const LIBRARIES: [Library; 3] = [Library::Vixen, Library::Hecs, Library::Bevy];

#[rustfmt::skip]
const ROWS: &[(&str, Call)] = &[
    ("`World::contains`", Call::World(WorldCall::Contains)),
    ("`World::has`", Call::World(WorldCall::Has)),
    ("`World::get_mut`", Call::World(WorldCall::GetMut)),
    ("`World::insert`, over a value", Call::World(WorldCall::Overwrite)),
    ("`World::insert`, which fails", Call::World(WorldCall::InsertOnTheDead)),
    ("`World::despawn`, which fails", Call::World(WorldCall::DespawnTheDead)),
    ("`World::query`, and its first item", Call::World(WorldCall::FirstOfAQuery)),
    ("`World::resource`", Call::World(WorldCall::Resource)),
    ("`World::resource_mut`", Call::World(WorldCall::ResourceMut)),
    ("`World::insert_resource`", Call::World(WorldCall::InsertResource)),
    ("`World::parent`", Call::World(WorldCall::Parent)),
    ("`World::children`", Call::World(WorldCall::Children)),
    ("`World::descendants`", Call::World(WorldCall::Descendants)),
    ("`World::set_parent`", Call::World(WorldCall::SetParent)),
    ("`World::set_enabled`, off and on", Call::World(WorldCall::Switch)),
    ("`World::run`", Call::World(WorldCall::Run)),
    ("`World::despawn_all`, with its `spawn_batch`", Call::World(WorldCall::DespawnAll)),
    ("`World::clear`, with its `spawn_batch`", Call::World(WorldCall::Clear)),
    ("`Query::contains`", Call::Query(QueryCall::Contains)),
    ("`Query::count`", Call::Query(QueryCall::Count)),
    ("`Query::single`", Call::Query(QueryCall::Single)),
    ("`Query::get_mut`", Call::Query(QueryCall::GetMut)),
    ("`Query::get_disjoint_mut`", Call::Query(QueryCall::GetDisjointMut)),
    ("`Commands::insert`, over a value", Call::Command(CommandCall::Overwrite)),
    ("`Commands::insert` or `remove`", Call::Command(CommandCall::AddOrRemove)),
    ("`Commands::despawn` and `spawn`", Call::Command(CommandCall::Replace)),
    ("`Commands::set_parent`", Call::Command(CommandCall::SetParent)),
    ("`Commands::queue`", Call::Command(CommandCall::Queue)),
    ("Game: `Has`, for each entity", Call::Game(GameCall::Has)),
    ("Game: a struct of terms, for each entity", Call::Game(GameCall::NamedTerms)),
    ("Game: `is_empty`", Call::Game(GameCall::IsEmpty)),
    ("Game: `iter_many`, for each entity", Call::Game(GameCall::IterMany)),
    ("Game: `sorted_by_key`, for each entity", Call::Game(GameCall::Sorted)),
    ("Game: `for_each_pair`, for each pair", Call::Game(GameCall::Pairs)),
    ("Game: `ancestors`", Call::Game(GameCall::Ancestors)),
    ("Game: `target`", Call::Game(GameCall::Target)),
    ("Game: a spawn with an `Edge`", Call::Game(GameCall::SpawnWithEdge)),
    ("Game: `Timer::tick`", Call::Game(GameCall::Timer)),
    ("Game: a run with `Single`", Call::Game(GameCall::Single)),
    ("Game: a run with `is_changed`", Call::Game(GameCall::IsChanged)),
    ("Game: a run with `not(in_state(..))`", Call::Game(GameCall::NotInState)),
    ("Game: a run with an exit and an entry", Call::Game(GameCall::Transition)),
    ("Game: a frame with one `FixedStep`", Call::Game(GameCall::FixedStep)),
];

pub fn print(options: &Options) -> Result<()> {
    let columns = |size| [format!("Among {}", with_commas(size)), "To fastest peer".into()];
    markdown::print_header("Vixen, ns per call", SIZES.into_iter().flat_map(columns));
    for &(name, call) in options.filter.choose(ROWS)? {
        let mut cells = Vec::new();
        for size in SIZES {
            let run = |contender| match LIBRARIES[contender] {
                Library::Hecs => peers::hecs::calls::run(call, size),
                Library::Bevy => peers::bevy::calls::run(call, size),
                _ => vec![vixen::calls::run(call, size)],
            };
            let costs = options.method.race(name, &LIBRARIES.map(Library::name), run)?;
            cells.push(costs[0].map(|cost| figure(cost / CALLS as f64)));
            cells.push(Lead::among(&LIBRARIES, &costs).map(Lead::describe));
        }
        markdown::print_row(name, cells.into_iter().map(or_dash));
    }
    Ok(())
}
