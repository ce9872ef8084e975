//! Reading and writing fields by name, as an editor does.

use bytemuck::Zeroable;
use glam::{Mat4, Quat, Vec3, Vec3A};
use vixen_ecs::ErrorKind::{self, MissingComponent, UnknownName, WrongValue};
use vixen_ecs::prelude::*;

use crate::lifecycle::log::{Event, Part, Record, drain_from, watch_everything};
use crate::support::assert_refused;
use crate::support::components::{Ammo, Mass, Type};

#[derive(Clone, Debug, PartialEq, Zeroable, Component)]
struct Quest {
    title: Text,
    steps: List<Step>,
    giver: Entity,
    reward: Opt<u8>,
    marks: (bool, [char; 2]),
    #[vixen(skip)]
    cache: u32,
}

#[derive(Clone, Debug, PartialEq, Zeroable, Reflect)]
#[repr(u8)]
enum Step {
    Idle = 0,
    Reach {
        x: f32,
        y: f32,
    },
    #[vixen(alias = "Kill")]
    Defeat(Entity),
}

#[derive(Clone, Copy, IsotopeKey)]
enum Pocket {
    Inner,
    Outer,
}

#[derive(Clone, Zeroable, Component)]
#[vixen(isotope = Pocket)]
struct Coins {
    count: u32,
}

fn world_with_a_quest() -> (World, Entity) {
    let mut world = World::new();
    let steps = [Step::Idle, Step::Reach { x: 1.0, y: 2.0 }].into();
    let entity = world.spawn(Quest { steps, cache: 7, ..Quest::zeroed() });
    (world, entity)
}

#[test]
fn every_reflected_shape_is_written_and_read_by_its_path() {
    let (mut world, entity) = world_with_a_quest();
    world.set_field(entity, "Quest.steps[0]", "Kill").unwrap();
    let edits: [(&str, Value); 7] = [
        ("Quest.title", "Ashes".into()),
        ("Quest.steps[0].0", entity.into()),
        ("Quest.steps[1].y", 5.0.into()),
        ("Quest.giver", entity.into()),
        ("Quest.reward", Some(255).into()),
        ("Quest.marks.0", true.into()),
        ("Quest.marks.1[1]", 'é'.into()),
    ];
    for (path, value) in edits {
        world.set_field(entity, path, value.clone()).unwrap();
        assert_eq!(world.field(entity, path), Ok(value));
    }
    let expected = Quest {
        title: "Ashes".into(),
        steps: [Step::Defeat(entity), Step::Reach { x: 1.0, y: 5.0 }].into(),
        giver: entity,
        reward: Opt::Some(255),
        marks: (true, ['\0', 'é']),
        cache: 7,
    };
    assert_eq!(world.get(entity), Some(&expected));

    let blank = world.spawn(Quest::zeroed());
    world.set_field(blank, "Quest", world.field(entity, "Quest").unwrap()).unwrap();
    assert_eq!(world.get(blank), Some(&Quest { cache: 0, ..expected }));
}

#[test]
fn what_a_value_omits_is_written_as_zero() {
    let (mut world, entity) = world_with_a_quest();
    let partial = Value::Variant("Reach".into(), vec![("y".into(), 9.0.into())]);
    world.set_field(entity, "Quest.steps[1]", partial).unwrap();
    assert_eq!(world.get::<Quest>(entity).unwrap().steps[1], Step::Reach { x: 0.0, y: 9.0 });
}

#[test]
fn mistakes_name_the_nearest_name_and_change_nothing() {
    let (mut world, entity) = world_with_a_quest();
    let half_right = Value::Struct(vec![("title".into(), "a".into()), ("giver".into(), 1.into())]);
    let mistakes: [(&str, Value, ErrorKind, &str); 12] = [
        ("Qeust.title", "a".into(), UnknownName, "did you mean `Quest`"),
        ("Quest.titel", "a".into(), UnknownName, "did you mean `title`"),
        ("Quest.steps[0]", "Raech".into(), UnknownName, "did you mean `Reach`"),
        ("Coins[Iner].count", 1.into(), UnknownName, "did you mean `Inner`"),
        ("Coins", 1.into(), UnknownName, "key"),
        ("Quest.steps[2]", "Idle".into(), UnknownName, "below 2"),
        ("Quest.cache", 1.into(), UnknownName, "cache"),
        ("Quest.reward", 256.into(), WrongValue, "255"),
        ("Quest.reward", 0.5.into(), WrongValue, "u8"),
        ("Quest.marks.1", ['a', 'b', 'c'].into(), WrongValue, "too many"),
        ("Quest", half_right, WrongValue, "Entity"),
        ("Mass", 1.into(), MissingComponent, "Mass"),
    ];
    let before = world.checksum();
    for (path, value, kind, words) in mistakes {
        assert_refused(world.set_field(entity, path, value), kind, &[words]);
        assert_eq!(world.checksum(), before, "{path}");
    }
    assert_refused(world.add_fresh(entity, "mas"), UnknownName, &["did you mean `Mass`"]);
}

#[test]
fn a_write_fires_on_set_alone_and_a_refused_one_nothing() {
    let mut world = World::new();
    let entity = world.spawn(Mass(1));
    world.isotopes_mut::<Ammo>().add(entity, 7).unwrap();
    watch_everything(&mut world);
    world.set_field(entity, "Mass", 2).unwrap();
    world.set_field(entity, "Mass", -2).unwrap_err();
    world.set_field(entity, "Ammo[7]", 2).unwrap();
    let expected = [Part::Component(Type::Mass), Part::Ammo(7)].map(|part| Record {
        event: Event::Set,
        entity,
        part,
        number: Some(2),
    });
    assert_eq!(drain_from::<0>(&mut world), expected);
}

#[test]
fn the_menu_lists_what_an_entity_can_still_be_given() {
    let mut world = World::new();
    let entity = world.spawn(());
    let offers = |world: &World| {
        ["Mass", "Coins"].map(|name| world.addable(entity).iter().any(|info| info.name() == name))
    };
    assert_eq!(offers(&world), [true, true]);
    world.add_fresh(entity, "Mass").unwrap();
    world.add_fresh(entity, "Coins[Outer]").unwrap();
    assert_eq!(offers(&world), [false, true]);
    world.add_fresh(entity, "Coins[Inner]").unwrap();
    assert_eq!(offers(&world), [false, false]);
    assert_eq!(world.component_names(entity), ["Coins[Inner]", "Coins[Outer]", "Mass"]);
    world.despawn(entity).unwrap();
    assert!(world.addable(entity).is_empty());
}

#[test]
fn the_types_of_glam_are_reflected() {
    #[derive(Clone, Debug, PartialEq, Zeroable, Component)]
    struct Pose {
        position: Vec3,
        scale: Vec3A,
        rotation: Quat,
        matrix: Mat4,
    }

    let mut world = World::new();
    let entity = world.spawn(Pose { matrix: Mat4::IDENTITY, ..Pose::zeroed() });
    world.set_field(entity, "Pose.position", [1.0, 2.0, 3.0]).unwrap();
    world.set_field(entity, "Pose.scale.z", 1).unwrap();
    world.set_field(entity, "Pose.rotation.w", 1).unwrap();
    world.set_field(entity, "Pose.matrix.w_axis.x", 1).unwrap();
    let expected = Pose {
        position: Vec3::new(1.0, 2.0, 3.0),
        scale: Vec3A::Z,
        rotation: Quat::IDENTITY,
        matrix: Mat4::from_translation(Vec3::X),
    };
    assert_eq!(world.get(entity), Some(&expected));
    assert_eq!(world.field(entity, "Pose.position.y"), Ok(Value::Float(2.0)));
}
