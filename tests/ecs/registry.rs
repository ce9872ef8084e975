//! The names of components.

use std::num::Wrapping;

use bytemuck::Zeroable;
use vixen_ecs::prelude::*;
use vixen_ecs::{ErrorKind, registry};

use crate::support::assert_refused;

#[derive(Clone, Debug, PartialEq, Zeroable, Component)]
struct Buffer<T> {
    items: List<T>,
}

impl DefaultComponent for Buffer<u8> {
    fn default_value() -> Self {
        Self { items: [1, 2].into() }
    }
}

register_component!(Buffer<u8>, "ByteBuffer");

#[derive(Clone, Debug, PartialEq, Zeroable, Component)]
#[vixen(sparse)]
struct Ring<const N: usize>([u8; N]);

/// Shines.
#[derive(Clone, Zeroable, Component)]
#[vixen(name = "Lantern", alias = "Torch")]
struct LanternV2 {
    /// In metres.
    #[vixen(alias = "radius")]
    reach: f32,
}

#[derive(Clone, Zeroable, Component)]
#[vixen(transient)]
struct Socket(Wrapping<u16>);

macro_rules! namesakes {
    ($($module:ident)*) => {$(
        mod $module {
            #[derive(Clone, Debug, PartialEq, bytemuck::Zeroable, vixen_ecs::Component)]
            pub struct Body(pub u8);
        }
    )*};
}

namesakes!(physics letters);

#[test]
fn each_instance_of_a_generic_component_is_a_component_of_its_own() {
    let mut world = World::new();
    let entity = world.spawn((Buffer { items: [0.5].into() }, Ring([1]), Ring([2, 3])));
    assert!(!world.has::<Buffer<u8>>(entity));
    world.add::<Buffer<u8>>(entity).unwrap();
    assert_eq!(world.remove(entity), Ok((Buffer { items: [0.5].into() }, Ring([1]))));
    let rest = world.query::<(&Buffer<u8>, &Ring<2>)>().single();
    assert_eq!(rest, Ok((&Buffer::zeroed(), &Ring([2, 3]))));
}

#[test]
fn a_generic_component_has_a_name_and_its_default_once_it_is_registered() {
    let mut world = World::new();
    let entity = world.spawn(());
    assert_refused(world.add_fresh(entity, "Buffer"), ErrorKind::UnknownName, &["Buffer"]);
    world.add_fresh(entity, "ByteBuffer").unwrap();
    assert_eq!(world.get(entity), Some(&Buffer::<u8>::default_value()));
    assert_eq!(world.component_names(entity), ["ByteBuffer"]);
}

#[test]
fn two_types_of_one_name_work_in_code_and_are_both_named_when_it_is_used() {
    let mut world = World::new();
    let entity = world.spawn((physics::Body(1), letters::Body(2)));
    assert_eq!(world.remove(entity), Ok((letters::Body(2), physics::Body(1))));
    let both = ["physics::Body", "letters::Body"];
    assert_refused(world.add_fresh(entity, "Body"), ErrorKind::AmbiguousName, &both);
}

#[test]
fn a_given_name_replaces_the_types_own_and_aliases_still_work() {
    let mut world = World::new();
    let entity = world.spawn(());
    assert_refused(world.add_fresh(entity, "LanternV2"), ErrorKind::UnknownName, &["`Lantern`"]);
    world.add_fresh(entity, "Torch").unwrap();
    world.set_field(entity, "Torch.radius", 2.0).unwrap();
    assert_eq!(world.field(entity, "Lantern.reach"), Ok(Value::Float(2.0)));
}

#[test]
fn the_registry_is_sorted_and_leaves_out_kinds_and_transient_components() {
    let names: Vec<_> = registry().iter().map(|info| info.name()).collect();
    assert!(names.is_sorted() && names.contains(&"Lantern"));
    assert!(!["Socket", "Tank", "Torch"].iter().any(|name| names.contains(name)));
}

#[test]
fn the_registry_has_fields_and_doc_comments() {
    let lantern = registry().get("Lantern").unwrap().type_info();
    let [field] = lantern.fields() else { panic!("it has one field") };
    assert_eq!((lantern.docs(), field.name(), field.docs()), ("Shines.", "reach", "In metres."));
}

#[test]
fn a_transient_component_needs_no_reflection_and_is_in_snapshots_but_not_checksums() {
    let mut world = World::new();
    let entity = world.spawn(());
    let before = world.checksum();
    world.insert(entity, Socket(Wrapping(80))).unwrap();
    world.restore(&world.snapshot());
    assert_eq!(world.get::<Socket>(entity).unwrap().0, Wrapping(80));
    assert_eq!(world.checksum(), before);
}
