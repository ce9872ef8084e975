//! Whole values, resources and transient types, by name.

use bytemuck::Zeroable;
use vixen_ecs::ErrorKind;
use vixen_ecs::prelude::*;

use crate::support::assert_refused;

#[derive(Clone, Zeroable, Component)]
struct Decal {
    texture: Text,
    opacity: f32,
}

#[derive(Clone, Zeroable, Component)]
#[vixen(transient)]
struct Baked;

#[derive(Clone, Zeroable, Resource)]
struct Treasury {
    gold: u32,
}

fn decal(texture: Value) -> Value {
    Value::Struct(vec![("texture".to_owned(), texture)])
}

#[test]
fn hooks_see_only_the_whole_value() {
    let mut world = World::new();
    world.on_set::<Decal>(|world, entity| {
        assert_eq!(&*world.get::<Decal>(entity).unwrap().texture, "moss")
    });
    let wall = world.spawn(());
    assert_refused(
        world.insert_by_name(wall, "Decal", decal(true.into())),
        ErrorKind::WrongValue,
        &["`Decal`", "`Text`"],
    );
    assert!(!world.has::<Decal>(wall));
    world.insert_by_name(wall, "Decal", decal("moss".into())).unwrap();
    assert_eq!(world.field(wall, "Decal.opacity"), Ok(Value::Float(0.0)));
}

#[test]
fn a_resource_has_its_own_calls_and_a_transient_type_none() {
    let mut world = World::new();
    let wall = world.spawn(Baked);
    assert_refused(world.field(wall, "Baked"), ErrorKind::UnknownName, &["`Baked` is transient"]);
    assert_refused(
        world.field(wall, "Treasury.gold"),
        ErrorKind::UnknownName,
        &["`resource_field`"],
    );
    assert_refused(world.resource_field("Decal"), ErrorKind::UnknownName, &["`field`"]);
    assert_refused(world.resource_field("Treasury"), ErrorKind::MissingResource, &["Treasury"]);
    world.insert_resource(Treasury { gold: 1 });
    world.set_resource_field("Treasury.gold", 7).unwrap();
    assert_refused(
        world.set_resource_field("Treasury.gold", -1),
        ErrorKind::WrongValue,
        &["`Treasury.gold`"],
    );
    assert_eq!(world.resource_field("Treasury.gold"), Ok(Value::Integer(7)));
}

#[test]
fn a_float_prints_with_its_own_digits() {
    assert_eq!(Value::of(&0.4_f32), Value::Float(0.4_f32.into()));
    assert_eq!(Value::of(&[0.4_f32, 1.0]).to_string(), "[0.4, 1.0]");
    assert_eq!(Value::of(&(0.1_f64 + 0.2)).to_string(), "0.30000000000000004");
}
