//! Every way to change a world, for the tests that interrupt them.

use vixen_ecs::__dynamic::Batch;
use vixen_ecs::prelude::*;
use vixen_scene::Scene;

use crate::fixture::*;
use crate::ledger::{Ledger, Site, token};

pub type Operation = fn(&mut World, Cast);

macro_rules! operations {
    ($world:ident, $cast:ident; $($body:expr;)*) => {
        &[$((stringify!($body), |$world, $cast| {
            let _ = $cast;
            _ = $body;
        })),*]
    };
}

/// Each with its text.
pub const OPERATIONS: &[(&str, Operation)] = operations! {
    world, cast;
    world.spawn(full());
    world.spawn_batch(batch(|| (Dense(token()), Tracked(token()), Extra(token()))));
    world.spawn_batch(batch(full));
    world.spawn_zeroed::<Full>(2);
    world.spawn_kind::<Unit>(());
    world.spawn_kind::<Unit>((Sparse(token()), Extra(token())));
    world.clone_entity(cast.full);
    world.clone_entity(cast.unit);
    world.clone_tree(cast.full);
    prefab("").instantiate(world, full());
    reload(world);
    world.add::<Full>(cast.bare);
    world.add_default::<Extra>(cast.full);
    world.add_default::<Sparse>(cast.bare);
    world.insert(cast.bare, full());
    world.insert(cast.full, (full(), Extra(token())));
    world.remove::<Full>(cast.full);
    world.remove::<Extra>(cast.unit);
    world.isotopes_mut::<Keyed>().add_default(cast.bare, 0);
    world.isotopes_mut().insert(cast.full, 0, Keyed(token()));
    world.isotopes_mut().insert(cast.full, 9, Keyed(token()));
    world.isotopes_mut::<Keyed>().remove(cast.full, 0);
    world.isotopes_mut::<Keyed>().get_or_add(cast.bare, 0);
    world.relations_mut::<Edge>().add_default(cast.bare, cast.full);
    world.relations_mut::<Edge>().get_or_add(cast.full, cast.bare);
    world.relations_mut().insert(cast.full, cast.bound, Edge(token()));
    world.relations_mut().insert(cast.full, cast.bare, Bond(token()));
    world.relations_mut::<Bond>().add(cast.bound, cast.bare);
    world.relations_mut::<Edge>().remove(cast.full, cast.bound);
    world.despawn(cast.bound);
    respawn(world, cast);
    world.add_all::<Extra, ()>();
    world.add_all::<(Extra, Sparse), ()>();
    world.remove_all::<Dense, ()>();
    world.remove_all::<(Dense, Tracked), ()>();
    world.remove_all::<Dense, With<Sparse>>();
    world.remove_all::<Full, ()>();
    world.despawn(cast.full);
    world.despawn(cast.unit);
    world.despawn_all::<With<Tracked>>();
    world.clear();
    world.set_parent(cast.full, cast.bare);
    world.insert(cast.full, SceneRoot);
    world.mark_dirty(cast.full);
    world.set_enabled(cast.full, false);
    world.set_component_enabled::<Dense>(cast.full, false);
    world.set_component_enabled::<Sparse>(cast.full, false);
    world.insert_resource(Saved(token()));
    world.query_mut::<(&mut Dense, &mut Tracked)>().for_each(|(a, b)| a.0 = b.0.clone());
    world.query_mut::<(&mut Dense, &Sparse)>().par_for_each(|(a, b)| a.0 = b.0.clone());
    world.snapshot();
    snapshot_twice(world, cast);
    roll_back(world, cast);
    restore_from_another_world(world);
    world.run(commander(cast));
    run_a_schedule(world, cast);
};

/// Long enough to outgrow a new table, and silent about its length.
fn batch<B>(make: fn() -> B) -> impl Iterator<Item = B> {
    (0..6).filter(|_| true).map(move |_| {
        Ledger::current().visit(Site::Iterator);
        make()
    })
}

/// Its kind gives it components of every storage.
fn prefab(more: &str) -> Scene {
    let top = r#"(id: "top", kind: Unit, components: {Number: 1})"#;
    Scene::from_ron(&format!(r#"(entities: [{top}, (parent: "top", kind: Unit), {more}])"#))
        .unwrap()
}

fn reload(world: &mut World) {
    let mut level = prefab(r#"(id: "old", kind: Unit), (id: "a", parent: "old")"#).spawn(world);
    level.entities().iter().for_each(|&entity| _ = world.insert(entity, full()));
    _ = level.reload(
        world,
        &prefab(r#"(id: "new", kind: Unit), (id: "a", parent: "new", disabled: true)"#),
    );
}

/// As an undo does. One edge of the batch has lost its target meanwhile.
fn respawn(world: &mut World, cast: Cast) {
    let batch = Batch::capture(world, &[cast.full], |ty| ty.is_keyed());
    _ = world.despawn(cast.bound);
    batch.spawn_under(world, None, None);
}

fn snapshot_twice(world: &mut World, cast: Cast) {
    let mut snapshot = world.snapshot();
    _ = world.despawn(cast.unit);
    world.snapshot_into(&mut snapshot);
}

fn roll_back(world: &mut World, cast: Cast) {
    let snapshot = world.snapshot();
    _ = world.despawn(cast.unit);
    world.spawn((Extra(token()), Sparse(token())));
    world.restore(&snapshot);
}

fn restore_from_another_world(world: &mut World) {
    let mut other = World::new();
    let entity = other.spawn((SparseTracked(token()), Extra(token())));
    other.isotopes_mut().insert(entity, 7, Keyed(token())).unwrap();
    other.relations_mut().insert(entity, entity, Bond(token())).unwrap();
    other.spawn(full());
    world.restore(&other.snapshot());
}

/// A system that queues many sorts of command. It may run on any thread.
fn commander(cast: Cast) -> impl FnMut(Commands) + Send {
    let ledger = Ledger::current();
    move |mut commands| {
        let spawned = commands.spawn((Dense(ledger.token()), Sparse(ledger.token())));
        commands.insert(spawned, Dense(ledger.token()));
        commands.insert_isotope(spawned, 3, Keyed(ledger.token()));
        commands.insert_relation(cast.bound, spawned, Bond(ledger.token()));
        ledger.visit(Site::System);
        commands.spawn_batch([Extra(ledger.token()), Extra(ledger.token())]);
        commands.spawn_kind::<Unit>(Extra(ledger.token()));
        commands.clone_entity(cast.full);
        commands.add_default::<Extra>(cast.bare);
        commands.remove::<Tracked>(cast.full);
        commands.remove_isotope::<Keyed>(cast.full, 1);
        commands.remove_relation::<Edge>(cast.bound, cast.full);
        commands.despawn(cast.unit);
        ledger.visit(Site::System);
    }
}

fn run_a_schedule(world: &mut World, cast: Cast) {
    let ledger = Ledger::current();
    let mut schedule = Schedule::new()
        .add_system(commander(cast))
        .add_system(move |mut query: Query<&mut Tracked, Changed<Tracked>>| {
            ledger.visit(Site::System);
            query.for_each(|tracked| tracked.0 = ledger.token());
        })
        .add_system(move |mut keyed: IsotopeWriter<Keyed>| {
            keyed.with_key_mut(0).for_each(|(_, keyed)| keyed.0 = ledger.token());
        })
        .add_system(move |mut edges: RelationWriter<Edge>| {
            edges.targets_mut(cast.full).for_each(|(_, edge)| edge.0 = ledger.token());
        })
        .add_system(move |world: &mut World| {
            world.spawn(full());
            ledger.visit(Site::System);
        });
    _ = schedule.run(world);
}
