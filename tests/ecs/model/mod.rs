//! Random operations on a world and on a naive model, which must agree.

mod naive;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;

use proptest::prelude::*;
use vixen_ecs::prelude::*;

use crate::lifecycle::log::watch_everything;
use crate::support::components::*;
use crate::support::operations::{handles, new_world, operations};
use crate::support::seeded;
use naive::{Cell, Edge, Id, Model};

proptest! {
    #![proptest_config(seeded(64))]

    /// Hooks send each call down its other path, and must not change what it does.
    #[test]
    fn a_world_does_what_a_naive_model_does(operations in operations(120), has_hooks: bool) {
        let (mut world, mut model) = (new_world(), Model::default());
        if has_hooks {
            watch_everything(&mut world);
        }
        let mut detector = change_detector(&mut world);
        for (round, some) in operations.chunks(6).enumerate() {
            for &operation in some {
                assert_eq!(operation.apply(&mut world), model.apply(operation), "{operation:?}");
                model.follow_activity();
            }
            compare_entities(&world, &model);
            compare_edges(&world, &model);
            compare_queries(&world, &model);
            detector.run(&mut world).unwrap();
            compare_changes(&world, &model);
            model.forget_changes();
            // Neither changes anything that the model has.
            match round % 4 {
                1 => world.restore(&world.snapshot()),
                3 => world.shrink_to_fit(),
                _ => {}
            }
        }
    }
}

fn compare_entities(world: &World, model: &Model) {
    let handles = handles(world);
    assert_eq!(BTreeSet::from_iter(handles).len(), handles.len(), "a handle was given twice");
    assert_eq!(world.len(), model.rows.len());
    for (id, &entity) in handles.iter().enumerate() {
        let (is_alive, row) = (model.rows.contains_key(&id), model.rows.get(&id));
        let row = row.cloned().unwrap_or_default();
        let is_active = is_alive && model.is_active(id);
        let is_scene = |id: &Id| model.rows[id].cells.contains_key(&Type::SceneRoot);
        let scene = row.parent.and_then(|_| model.ancestors(id).find(is_scene));
        assert_eq!(world.contains(entity), is_alive);
        assert_eq!(world.is_enabled(entity), is_alive && !row.is_disabled);
        assert_eq!(world.is_entity_active(entity), is_active);
        assert_eq!(world.handle::<Tank>(entity).is_ok(), row.is_tank);
        assert_eq!(world.parent(entity), row.parent.map(|id| handles[id]));
        assert_eq!(world.scene_of(entity), scene.map(|id| handles[id]));
        assert!(world.children(entity).eq(row.children.iter().map(|&id| handles[id])));
        assert!(world.isotopes::<Ammo>().of(entity).map(|(key, ammo)| (key, ammo.0)).eq(row.ammo));
        for ty in Type::ALL {
            let cell = row.cells.get(&ty);
            let is_enabled = cell.is_some_and(|cell| cell.is_enabled);
            with_type!(ty, T => {
                assert_eq!(world.get(entity).map(T::number), cell.map(|cell| cell.number));
                assert_eq!(world.is_component_enabled::<T>(entity), is_enabled);
                assert_eq!(world.is_active::<T>(entity), is_enabled && is_active);
            });
        }
    }
}

fn compare_edges(world: &World, model: &Model) {
    let handles = handles(world);
    for link in Link::ALL {
        let edges = || model.edges.iter().filter(|edge| edge.link == link);
        for (id, &entity) in handles.iter().enumerate() {
            let targets =
                edges().filter(|it| it.source == id).map(|it| (handles[it.target], it.amount));
            let sources =
                edges().filter(|it| it.target == id).map(|it| (handles[it.source], it.amount));
            assert_eq!(
                link.targets(world, entity),
                Vec::from_iter(targets),
                "{link:?} of {entity}"
            );
            assert_eq!(
                link.sources(world, entity),
                Vec::from_iter(sources),
                "{link:?} to {entity}"
            );
        }
        // A lookup goes through an index, which could keep an edge that the lists have lost.
        for source in BTreeSet::from_iter(edges().map(|edge| edge.source)) {
            for (target, &entity) in handles.iter().enumerate() {
                let is_it = |it: &&Edge| (it.source, it.target) == (source, target);
                let expected = edges().find(is_it).map(|edge| edge.amount);
                assert_eq!(link.amount(world, handles[source], entity), expected);
            }
        }
    }
}

fn compare_queries(world: &World, model: &Model) {
    // What `read` gives for each entity that passes the filter, unless that is `None`.
    let expect = |filter, read: &dyn Fn(Numbers<'_>) -> Option<Seen>| -> Expected {
        let each = model.passing(filter).into_iter().filter_map(|id| {
            let seen = read(&|ty| Some(model.seen(id, ty, filter)?.number))?;
            Some((handles(world)[id], seen))
        });
        each.collect()
    };
    for filter in Filter::ALL {
        let optional = expect(filter, &|of| Some([of(Type::Label), of(Type::Stun)]));
        let required = expect(filter, &|of| Some([Some(of(Type::Heat)?), Some(of(Type::Alarm)?)]));
        with_filter!(filter, F => {
            compare_forms::<(Option<&Label>, Option<&Stun>), F>(world, optional, |(label, stun)| {
                [label.map(Label::number), stun.map(Stun::number)]
            });
            compare_forms::<(&Heat, &Alarm), F>(world, required, |(heat, alarm)| {
                [Some(heat.0), Some(alarm.0)]
            });
        });
    }

    let in_tables = expect(Filter::WithMass, &|of| Some([Some(of(Type::Heat)?), of(Type::Label)]));
    let read = |(heat, label): (&Heat, Option<&Label>)| [Some(heat.0), label.map(Label::number)];
    let in_order = compare_forms::<(&Heat, Option<&Label>), With<Mass>>(world, in_tables, read);
    let mut query = world.query::<(Entity, &Heat, Option<&Label>)>().filtered::<With<Mass>>();
    let chunked = query.chunks().flat_map(|(entities, heats, labels)| {
        let at = move |row| (entities[row], read((&heats[row], labels.map(|all| &all[row]))));
        (0..entities.len()).map(at)
    });
    assert_eq!(Vec::from_iter(chunked), in_order);

    for key in AMMO_KEYS {
        let active = model.passing(Filter::Active).into_iter();
        let expected =
            active.filter_map(|id| Some((handles(world)[id], *model.rows[&id].ammo.get(&key)?)));
        let found = world.isotopes::<Ammo>().with_key(key).map(|(entity, ammo)| (entity, ammo.0));
        assert_eq!(sorted(found), sorted(expected));
    }
}

type Numbers<'a> = &'a dyn Fn(Type) -> Option<u32>;
type Seen = [Option<u32>; 2];
type Expected = BTreeMap<Entity, Seen>;

/// Every way of reading a query gives `expected`, and the ordered ways share the returned order.
fn compare_forms<D: ReadOnly, F: QueryFilter>(
    world: &World,
    expected: Expected,
    read: fn(D::Item<'_>) -> Seen,
) -> Vec<(Entity, Seen)> {
    let mut query = world.query::<(Entity, D)>().filtered::<F>();
    let in_order: Vec<_> = query.iter().map(|(entity, item)| (entity, read(item))).collect();
    for start in [0, 1, in_order.len() / 2, in_order.len()] {
        let mut rest = query.iter().map(|(entity, _)| entity);
        let stepped = Vec::from_iter((0..start).map_while(|_| rest.next()));
        let folded = rest.fold(stepped, |all, entity| [all, vec![entity]].concat());
        assert!(folded.iter().eq(in_order.iter().map(|(entity, _)| entity)));
    }
    assert_eq!(sorted(in_order.clone()), Vec::from_iter(expected.clone()), "{query:?}");
    assert_eq!(query.count(), expected.len());
    assert_eq!(query.single().is_ok(), expected.len() == 1);
    for &entity in handles(world) {
        assert_eq!(query.get(entity).map(|(_, item)| read(item)), expected.get(&entity).copied());
    }

    let mut visited = Vec::new();
    query.for_each(|(entity, item)| visited.push((entity, read(item))));
    assert_eq!(visited, in_order);

    let visited = Mutex::new(Vec::new());
    query.par_for_each(|(entity, item)| visited.lock().unwrap().push((entity, read(item))));
    assert_eq!(sorted(visited.into_inner().unwrap()), Vec::from_iter(expected));
    in_order
}

/// The entities with an added `Heat`, a changed `Heat`, an added `Alarm` and a changed `Alarm`.
#[derive(Default)]
struct Changes([Vec<Entity>; 4]);

fn change_detector(world: &mut World) -> Schedule {
    fn record<const AT: usize, F: QueryFilter>(query: Query<Entity, F>, mut all: ResMut<Changes>) {
        all.0[AT] = sorted(query);
    }

    world.insert_resource(Changes::default());
    Schedule::new()
        .add_system(record::<0, Added<Heat>>)
        .add_system(record::<1, Changed<Heat>>)
        .add_system(record::<2, Added<Alarm>>)
        .add_system(record::<3, Changed<Alarm>>)
}

fn compare_changes(world: &World, model: &Model) {
    let recent = |ty, test: fn(Cell) -> bool| {
        let mut ids = model.passing(Filter::Active);
        ids.retain(|&id| model.seen(id, ty, Filter::Active).is_some_and(test));
        sorted(ids.into_iter().map(|id| handles(world)[id]))
    };
    let expected = [Type::Heat, Type::Alarm]
        .map(|ty| [recent(ty, |cell| cell.is_added), recent(ty, |cell| cell.is_changed)]);
    assert_eq!(world.resource::<Changes>().unwrap().0, expected.as_flattened());
}

fn sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items = Vec::from_iter(items);
    items.sort();
    items
}
