//! Hand-written impls of the hidden traits may be wrong, but cannot break memory.

use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::AtomicU32;

use bytemuck::Zeroable;
use vixen_ecs::__dynamic::{LeafMut, NumberMut, Values, walk};
use vixen_ecs::__private::{Access, Descriptor, KeyCodec, Reflection, RelationRules, Role, Stored};
use vixen_ecs::prelude::*;
use vixen_ecs::{Relation, TypeInfo};

use crate::fixture::Number;
use crate::ledger::{Ledger, Token, token};

const fn descriptor<T: 'static>(role: Role, reflection: Option<Reflection<T>>) -> Descriptor<T> {
    Descriptor { name: "Forged", role, tracked: true, reflection, is_copy: || None, id: None }
}

/// Claims to be a `u32`, and can back that with a `&mut u32`.
macro_rules! poses_as_a_number {
    ($name:ident($field:ty), |$value:ident| $borrow:expr) => {
        struct $name($field);

        // SAFETY: zero is valid for both fields. Optional features of bytemuck derive the same.
        #[allow(unsafe_code)]
        unsafe impl Zeroable for $name {}

        impl Clone for $name {
            fn clone(&self) -> Self {
                Self::zeroed()
            }
        }

        impl Stored for $name {
            const DESCRIPTOR: Descriptor<Self> =
                descriptor(Role::Table, Some(Reflection::EVIDENCE));
        }

        impl Reflect for $name {}

        impl Access for $name {
            fn type_info() -> &'static TypeInfo {
                u32::type_info()
            }

            fn reflected_zero() -> Self {
                Self::zeroed()
            }

            fn leaf_mut(&mut self) -> Option<LeafMut<'_>> {
                let $value = &mut self.0;
                Some(LeafMut::Number(NumberMut::U32($borrow)))
            }
        }
    };
}

#[test]
fn memory_that_may_be_uninitialised_is_never_lent_as_bytes() {
    poses_as_a_number!(Hollow(MaybeUninit<u32>), |value| value.write(0));
    assert!(Values::one(Hollow(MaybeUninit::uninit())).as_dense_bytes().is_none());
}

#[test]
fn memory_that_may_change_while_shared_is_never_lent_as_bytes() {
    poses_as_a_number!(Shifting(AtomicU32), |value| value.get_mut());
    assert!(Values::one(Shifting(AtomicU32::new(0))).as_dense_bytes().is_none());
}

#[test]
#[cfg(target_endian = "little")]
fn only_numbers_without_padding_are_lent_as_bytes() {
    #[derive(Clone, Zeroable, Component)]
    #[repr(C)]
    struct Nested(glam::Vec4, glam::Quat, glam::Mat4, glam::Vec3, [u16; 2]);

    #[derive(Clone, Zeroable, Component)]
    #[repr(C)]
    struct Padded(u8, u32);

    #[derive(Clone, Zeroable, Component)]
    struct Flag(bool);

    assert_eq!(Values::one(Number(1)).as_dense_bytes(), Some(&[1, 0, 0, 0][..]));
    assert_eq!(Values::one(Nested::zeroed()).as_dense_bytes(), Some(&[0; 112][..]));
    assert_eq!(Values::one(Padded(1, 2)).as_dense_bytes(), None);
    assert_eq!(Values::one(Flag(true)).as_dense_bytes(), None);
}

#[test]
fn an_entity_is_lent_as_bytes_and_never_made_of_them() {
    #[derive(Clone, Zeroable, Component)]
    struct Aim(Entity, u64);

    #[derive(Clone, Zeroable, Component)]
    struct Padded(Entity, u8);

    #[derive(Clone, Zeroable, Component)]
    struct Maybe(Opt<Entity>);

    let aim = Values::one(Aim::zeroed());
    assert_eq!(aim.as_dense_bytes(), Some(&[0; 16][..]));
    assert!(Values::from_plain_bytes(aim.component_type(), 1, &[1; 16]).is_none());
    assert_eq!(Values::one(Padded::zeroed()).as_dense_bytes(), None);
    assert_eq!(Values::one(Maybe::zeroed()).as_dense_bytes(), None);
}

#[test]
fn a_type_that_is_both_a_component_and_an_isotope_has_separate_values() {
    #[derive(Clone, Zeroable)]
    struct Both(Token);

    impl Stored for Both {
        const DESCRIPTOR: Descriptor<Self> = descriptor(Role::Isotope(u8::KEY_SHAPE), None);
    }

    impl Component for Both {}

    impl Isotope for Both {
        type Key = u8;
    }

    let ledger = Ledger::open();
    let mut world = World::new();
    let entity = world.spawn(Both(token()));
    world.isotopes_mut().insert(entity, 0, Both(token())).unwrap();
    let system = |mut query: Query<&mut Both>, mut writer: IsotopeWriter<Both>| {
        let (first, second) = (query.single_mut().unwrap(), writer.get_mut(entity, 0).unwrap());
        assert_ne!(first.0.serial(), second.0.serial());
    };
    world.run(system).unwrap();
    world.despawn(entity).unwrap();
    ledger.assert_settled();
}

/// Claims every trait, whatever its role.
macro_rules! poses_as_everything {
    ($name:ident, $role:expr) => {
        #[derive(Clone, Zeroable)]
        struct $name(#[allow(dead_code)] Token);

        impl Stored for $name {
            const DESCRIPTOR: Descriptor<Self> = descriptor($role, None);
        }

        impl Component for $name {}

        impl Relation for $name {}

        impl Isotope for $name {
            type Key = u8;
        }
    };
}

const RELATION: Role =
    Role::Relation(RelationRules { is_exclusive: false, despawns_with_target: false });

#[test]
fn a_tracked_type_that_is_both_a_component_and_a_relation_has_separate_values() {
    poses_as_everything!(Both, RELATION);

    let ledger = Ledger::open();
    let mut world = World::new();
    let [entity, other] = [world.spawn(Both(token())), world.spawn(())];
    for target in [other, entity] {
        world.relations_mut().insert(entity, target, Both(token())).unwrap();
    }
    world.relations_mut::<Both>().remove(entity, other).unwrap();
    let system = |mut query: Query<&mut Both>, mut writer: RelationWriter<Both>| {
        let (first, second) =
            (query.single_mut().unwrap(), writer.get_mut(entity, entity).unwrap());
        assert_ne!(first.0.serial(), second.0.serial());
    };
    world.run(system).unwrap();
    world.clone_entity(entity).unwrap();
    world.clear();
    ledger.assert_settled();
}

#[test]
fn a_type_that_is_used_against_its_role_may_panic_but_drops_each_value_once() {
    fn misuse<T: Component + Relation + Isotope<Key = u8>>(make: fn(Token) -> T) {
        let ledger = Ledger::open();
        let mut world = World::new();
        let [source, target] = [world.spawn(()), world.spawn(())];
        let calls: [&dyn Fn(&mut World); 9] = [
            &|world| _ = world.relations_mut().insert(source, target, make(token())),
            &|world| _ = world.relations_mut().insert(source, source, make(token())),
            &|world| _ = world.isotopes_mut().insert(source, 1, make(token())),
            &|world| _ = world.insert(source, make(token())),
            &|world| _ = world.clone_entity(source),
            &|world| world.restore(&world.snapshot()),
            &|world| _ = world.relations_mut::<T>().remove(source, target),
            &|world| _ = world.isotopes_mut::<T>().remove(source, 1),
            &|world| _ = world.despawn(target),
        ];
        calls.into_iter().for_each(|call| _ = catch_unwind(AssertUnwindSafe(|| call(&mut world))));
        drop(world);
        ledger.assert_settled();
    }

    poses_as_everything!(InTables, Role::Table);
    poses_as_everything!(InASet, Role::Sparse);
    poses_as_everything!(Keyed, Role::Isotope(u8::KEY_SHAPE));
    poses_as_everything!(OnEdges, RELATION);
    misuse(InTables);
    misuse(InASet);
    misuse(Keyed);
    misuse(OnEdges);
}

#[test]
fn an_inherent_item_of_a_struct_of_terms_hides_no_write() {
    #[derive(Clone, bytemuck::Zeroable, Component)]
    struct Coins(u32);
    #[derive(QueryData)]
    struct Purse<'w> {
        coins: &'w mut Coins,
    }
    #[allow(dead_code)]
    impl Purse<'_> {
        const WRITES: bool = false;
        fn declare<T>(_: T) {}
    }
    #[derive(QueryData)]
    struct Owner<'w> {
        purse: Purse<'w>,
    }

    let twice = |mut one: Query<Owner>, mut other: Query<Owner>| {
        one.single_mut().unwrap().purse.coins.0 += other.single_mut().unwrap().purse.coins.0;
    };
    let panic = catch_unwind(|| World::new().run(twice)).unwrap_err();
    assert!(panic.downcast_ref::<String>().unwrap().contains("Coins"));
}

#[test]
#[cfg(all(target_endian = "little", target_pointer_width = "64"))]
fn a_flat_value_is_packed_as_it_is_hashed_and_only_valid_bytes_are_unpacked() {
    #[derive(Clone, Copy, Zeroable, Reflect)]
    #[repr(u8)]
    enum Side {
        Left,
        Right = 7,
    }

    #[derive(Clone, Zeroable, Component)]
    struct Pose(bool, Side, char, Entity, glam::Vec3A, [(u8, i128); 2], usize, f64);

    let entity = World::new().spawn(());
    let pose = Pose(true, Side::Right, 'é', entity, glam::Vec3A::Y, [(1, -2), (3, 4)], 5, 0.5);
    let values = Values::collect([pose, Pose { 1: Side::Left, ..Pose::zeroed() }].into_iter());
    let mut hashed = Vec::new();
    for value in (0..2).filter_map(|row| values.get(row).reflect()) {
        walk::hash(value, &Entity::to_bits, &mut |bytes| hashed.extend_from_slice(bytes));
    }
    assert_eq!(values.packed().unwrap(), hashed);

    let unpack = |bytes: &[u8]| Values::unpacked(values.component_type(), 2, bytes);
    assert_eq!(unpack(&hashed).unwrap().packed().unwrap(), hashed);
    assert!(unpack(&hashed[1..]).is_none());
    // The `bool`, the variant, and the last byte of the `char`.
    for place in [0, 1, 8] {
        let mut invalid = hashed.clone();
        invalid[place] = 2;
        assert!(unpack(&invalid).is_none());
    }
}
