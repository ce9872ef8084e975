//! Random operations on a world.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::{collection, option};
use vixen_ecs::prelude::*;
use vixen_ecs::{Error, ErrorKind};

use super::components::*;

/// A resource with every handle that the operations have met, dead or alive.
#[derive(Clone)]
pub struct Handles(pub Vec<Entity>);

/// Counts back from the newest of the [`Handles`].
#[derive(Clone, Copy, Debug)]
pub struct Pick(usize);

impl Pick {
    pub fn index(self, handle_count: usize) -> usize {
        handle_count - 1 - self.0 % handle_count
    }
}

/// A way of writing through a query.
#[derive(Clone, Copy, Debug)]
pub enum Form {
    Iter,
    Fold,
    ForEach,
    ParForEach,
    Chunks,
}

/// A way of asking for a change.
#[derive(Clone, Copy, Debug)]
pub enum Via {
    Call,
    Command,
    Name,
}

/// "Mixed" is the bundle `(Stun, Label, Mass)`.
#[derive(Clone, Copy, Debug)]
pub enum Operation {
    Spawn(Type, u32),
    SpawnMixedBatch(usize, u32),
    /// Of `(Heat, Alarm)`.
    SpawnZeroed(usize),
    /// With a `Mass` and a `Label`, or with nothing.
    SpawnTank(Option<u32>),
    Clone(Pick),
    CloneTree(Pick),
    Despawn(Pick),
    DespawnAll(Filter),
    Clear,
    Add(Pick, Type),
    AddMixed(Pick),
    AddDefaultMass(Pick),
    AddFresh(Pick, Type),
    AddAll(Type, Filter),
    Insert(Pick, Type, u32),
    InsertMixed(Pick, u32),
    Write(Pick, Type, u32),
    /// Adds each entity's `Mass` to its `Heat`.
    Warm(Form),
    Remove(Pick, Type),
    RemoveMixed(Pick),
    RemoveAll(Type, Filter),
    SetParent(Pick, Option<Pick>),
    MarkDirty(Pick),
    Enable(Pick, bool),
    EnableComponent(Pick, Type, bool),
    AddAmmo(Pick, u32),
    InsertAmmo(Pick, u32, u32),
    RemoveAmmo(Pick, u32),
    Relate(Pick, Link, Pick, Via),
    InsertEdge(Pick, Link, Pick, u32),
    /// Adds 1 to each edge that leads to the entity.
    Praise(Pick, Link),
    /// Picks among the source's targets, since two picks would seldom have an edge.
    Unrelate(Pick, Link, Pick, Via),
    /// So many leaves and then a hub, which is their source or else their target.
    SpawnStar(Link, usize, bool),
}

type Mixed = (Stun, Label, Mass);

fn mixed(number: u32) -> Mixed {
    (Stun(number), Label::new(number), Mass(number))
}

pub fn operation() -> impl Strategy<Value = Operation> {
    use Operation::*;
    let pick = || prop_oneof![0..2_usize, 0..10_usize].prop_map(Pick);
    let (ty, filter) = (|| select(&Type::ALL), || select(&Filter::ALL));
    let (number, key, flag) = (|| 1..9_u32, || select(&AMMO_KEYS), any::<bool>);
    let form = select(&[Form::Iter, Form::Fold, Form::ForEach, Form::ParForEach, Form::Chunks]);
    let (link, via) = (|| select(&Link::ALL), || select(&[Via::Call, Via::Command, Via::Name]));
    prop_oneof![
        12 => (ty(), number()).prop_map(|(ty, number)| Spawn(ty, number)),
        4 => (0..4_usize, number()).prop_map(|(count, number)| SpawnMixedBatch(count, number)),
        3 => (0..4_usize).prop_map(SpawnZeroed),
        5 => option::of(number()).prop_map(SpawnTank),
        6 => pick().prop_map(Clone),
        2 => pick().prop_map(CloneTree),
        6 => pick().prop_map(Despawn),
        1 => prop_oneof![4 => filter().prop_map(DespawnAll), 1 => Just(Clear)],
        8 => (pick(), ty()).prop_map(|(at, ty)| Add(at, ty)),
        2 => pick().prop_map(AddMixed),
        2 => pick().prop_map(AddDefaultMass),
        3 => (pick(), ty()).prop_map(|(at, ty)| AddFresh(at, ty)),
        5 => (ty(), filter()).prop_map(|(ty, filter)| AddAll(ty, filter)),
        8 => (pick(), ty(), number()).prop_map(|(at, ty, number)| Insert(at, ty, number)),
        4 => (pick(), number()).prop_map(|(at, number)| InsertMixed(at, number)),
        4 => (pick(), ty(), number()).prop_map(|(at, ty, number)| Write(at, ty, number)),
        4 => form.prop_map(Warm),
        12 => (pick(), ty()).prop_map(|(at, ty)| Remove(at, ty)),
        3 => pick().prop_map(RemoveMixed),
        4 => (ty(), filter()).prop_map(|(ty, filter)| RemoveAll(ty, filter)),
        20 => (pick(), option::weighted(0.9, pick())).prop_map(|(at, to)| SetParent(at, to)),
        2 => pick().prop_map(MarkDirty),
        10 => (pick(), flag()).prop_map(|(at, on)| Enable(at, on)),
        12 => (pick(), ty(), flag()).prop_map(|(at, ty, on)| EnableComponent(at, ty, on)),
        3 => (pick(), key()).prop_map(|(at, key)| AddAmmo(at, key)),
        4 => (pick(), key(), number()).prop_map(|(at, key, number)| InsertAmmo(at, key, number)),
        4 => (pick(), key()).prop_map(|(at, key)| RemoveAmmo(at, key)),
        16 => (pick(), link(), pick(), via()).prop_map(|(at, link, to, via)| Relate(at, link, to, via)),
        10 => (pick(), link(), pick(), number()).prop_map(|(at, link, to, n)| InsertEdge(at, link, to, n)),
        3 => (pick(), link()).prop_map(|(at, link)| Praise(at, link)),
        12 => (pick(), link(), pick(), via()).prop_map(|(at, link, to, via)| Unrelate(at, link, to, via)),
        // Storage indexes a source's targets once there are more than 8.
        3 => (link(), 8..11_usize, prop::bool::weighted(0.7)).prop_map(|(link, count, out)| SpawnStar(link, count, out)),
    ]
}

pub fn operations(most: usize) -> impl Strategy<Value = Vec<Operation>> {
    collection::vec(operation(), 0..most)
}

/// A world that operations can run on.
pub fn new_world() -> World {
    let mut world = World::new();
    world.insert_resource(Handles(vec![Entity::NONE]));
    world.include_in_snapshots::<Handles>();
    world
}

pub fn handles(world: &World) -> &[Entity] {
    &world.resource::<Handles>().unwrap().0
}

/// Makes these the entities that the next operation most likely picks.
pub fn meet(world: &mut World, entities: impl IntoIterator<Item = Entity>) {
    world.resource_mut::<Handles>().unwrap().0.extend(entities);
}

/// The count or the removed number that an operation returns; otherwise 0.
pub type Outcome = Result<u32, ErrorKind>;

pub fn apply_all(world: &mut World, operations: &[Operation]) -> Vec<Outcome> {
    operations.iter().map(|operation| operation.apply(world)).collect()
}

impl Operation {
    pub fn apply(self, world: &mut World) -> Outcome {
        self.try_apply(world).map_err(|error| error.kind())
    }

    fn try_apply(self, world: &mut World) -> Result<u32, Error> {
        let known = handles(world).to_vec();
        let entity = |pick: Pick| known[pick.index(known.len())];
        let (mut spawned, mut result) = (Vec::new(), 0);
        match self {
            Self::Spawn(ty, number) => {
                spawned.push(with_type!(ty, T => world.spawn(T::new(number))));
            }
            Self::SpawnMixedBatch(count, number) => {
                spawned = world.spawn_batch((number..).take(count).map(mixed));
            }
            Self::SpawnZeroed(count) => spawned = world.spawn_zeroed::<(Heat, Alarm)>(count),
            Self::SpawnTank(None) => spawned.push(world.spawn_kind::<Tank>(()).entity()),
            Self::SpawnTank(Some(number)) => {
                spawned.push(world.spawn_kind::<Tank>((Mass(number), Label::new(number))).entity());
            }
            Self::Clone(at) => spawned.push(world.clone_entity(entity(at))?),
            Self::CloneTree(at) => {
                let top = world.clone_tree(entity(at))?;
                spawned.extend([top].into_iter().chain(world.descendants(top)));
            }
            Self::Despawn(at) => world.despawn(entity(at))?,
            Self::DespawnAll(filter) => with_filter!(filter, F => _ = world.despawn_all::<F>()),
            Self::Clear => world.clear(),
            Self::Add(at, ty) => with_type!(ty, T => world.add::<T>(entity(at))?),
            Self::AddMixed(at) => world.add::<Mixed>(entity(at))?,
            Self::AddDefaultMass(at) => world.add_default::<Mass>(entity(at))?,
            Self::AddFresh(at, ty) => world.add_fresh(entity(at), &format!("{ty:?}"))?,
            Self::AddAll(ty, filter) => {
                result = with_type!(ty, T => with_filter!(filter, F => world.add_all::<T, F>()));
            }
            Self::Insert(at, ty, number) => {
                with_type!(ty, T => world.insert(entity(at), T::new(number))?);
            }
            Self::InsertMixed(at, number) => world.insert(entity(at), mixed(number))?,
            Self::Write(at, ty, number) => with_type!(ty, T => {
                world.get_mut(entity(at)).into_iter().for_each(|value| *value = T::new(number));
            }),
            Self::Warm(form) => warm(world, form),
            Self::Remove(at, ty) => {
                return with_type!(ty, T => Ok(world.remove::<T>(entity(at))?.number()));
            }
            Self::RemoveMixed(at) => {
                let (stun, label, mass) = world.remove::<Mixed>(entity(at))?;
                return Ok(stun.0 + label.number() + mass.0);
            }
            Self::RemoveAll(ty, filter) => {
                result = with_type!(ty, T => with_filter!(filter, F => world.remove_all::<T, F>()));
            }
            Self::SetParent(at, to) => {
                world.set_parent(entity(at), to.map_or(Entity::NONE, entity))?;
            }
            Self::MarkDirty(at) => world.mark_dirty(entity(at))?,
            Self::Enable(at, on) => world.set_enabled(entity(at), on)?,
            Self::EnableComponent(at, ty, on) => {
                with_type!(ty, T => world.set_component_enabled::<T>(entity(at), on)?);
            }
            Self::AddAmmo(at, key) => world.isotopes_mut::<Ammo>().add(entity(at), key)?,
            Self::InsertAmmo(at, key, number) => {
                world.isotopes_mut().insert(entity(at), key, Ammo(number))?;
            }
            Self::RemoveAmmo(at, key) => {
                return Ok(world.isotopes_mut::<Ammo>().remove(entity(at), key)?.0);
            }
            Self::Relate(at, link, to, via) => {
                let (source, target) = (entity(at), entity(to));
                with_link!(link, T => match via {
                    Via::Call => world.relations_mut::<T>().add(source, target)?,
                    Via::Command => queue(world, |it| it.add_relation::<T>(source, target))?,
                    Via::Name => world.add_fresh(source, &edge_name(link, target))?,
                });
            }
            Self::InsertEdge(at, link, to, amount) => with_link!(link, T => {
                world.relations_mut().insert(entity(at), entity(to), T { amount })?;
            }),
            Self::Praise(at, link) => with_link!(link, T => {
                let mut edges = world.relations_mut::<T>();
                edges.sources_mut(entity(at)).for_each(|(_, edge)| edge.amount += 1);
            }),
            Self::Unrelate(at, link, to, via) => {
                let (source, targets) = (entity(at), link.targets(world, entity(at)));
                let target = if targets.is_empty() {
                    entity(to)
                } else {
                    targets[to.index(targets.len())].0
                };
                with_link!(link, T => match via {
                    Via::Call => return Ok(world.relations_mut::<T>().remove(source, target)?.amount),
                    Via::Command => queue(world, |it| it.remove_relation::<T>(source, target))?,
                    Via::Name => world.remove_by_name(source, &edge_name(link, target))?,
                });
            }
            Self::SpawnStar(link, count, is_outward) => {
                spawned = world.spawn_zeroed::<()>(count + 1);
                for (&leaf, amount) in spawned[..count].iter().zip(1..) {
                    let hub = spawned[count];
                    let (source, target) = if is_outward { (hub, leaf) } else { (leaf, hub) };
                    with_link!(link, T => world.relations_mut().insert(source, target, T { amount })?);
                }
            }
        }
        meet(world, spawned);
        Ok(result as u32)
    }
}

/// `Entity::NONE` has no name, so another handle that is never alive stands for it.
fn edge_name(link: Link, target: Entity) -> String {
    let target = if target.is_none() { Entity::from_bits(u64::MAX) } else { target };
    format!("{link:?}[{target}]")
}

fn queue(world: &mut World, command: impl Fn(&mut Commands) + Send + Sync) -> Result<(), Error> {
    let outcome = world.run(|mut commands: Commands| command(&mut commands));
    outcome.map_err(|error| error.failures()[0].error().clone())
}

fn warm(world: &mut World, form: Form) {
    let mut query = world.query_mut::<(&mut Heat, &Mass)>();
    let visit = |(heat, mass): (&mut Heat, &Mass)| heat.0 += mass.0;
    match form {
        Form::Iter => {
            for item in &mut query {
                visit(item);
            }
        }
        Form::Fold => query.iter_mut().for_each(visit),
        Form::ForEach => query.for_each(visit),
        Form::ParForEach => query.par_for_each(visit),
        Form::Chunks => {
            query.chunks().for_each(|(heats, masses)| heats.iter_mut().zip(masses).for_each(visit));
        }
    }
}

/// All that later frames could tell two worlds apart by: the contents, and the order of queries.
pub fn fingerprint(world: &World) -> (u64, Vec<Vec<Entity>>) {
    let filtered = Filter::ALL.map(|filter| {
        with_filter!(filter, F => world.query::<Entity>().filtered::<F>().iter().collect())
    });
    let holders = Type::ALL.map(
        |ty| with_type!(ty, T => world.query::<Entity>().filtered::<With<T>>().iter().collect()),
    );
    let keyed = AMMO_KEYS
        .map(|key| world.isotopes::<Ammo>().with_key(key).map(|(entity, _)| entity).collect());
    (world.checksum(), filtered.into_iter().chain(holders).chain(keyed).collect())
}
