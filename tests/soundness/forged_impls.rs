//! Hand-written impls of the hidden traits may be wrong, but cannot break memory.

use std::mem::MaybeUninit;
use std::sync::atomic::AtomicU32;

use bytemuck::Zeroable;
use vixen_ecs::__private::{
    Access, Descriptor, KeyCodec, LeafMut, NumberMut, Reflection, Role, Stored, Values,
};
use vixen_ecs::TypeInfo;
use vixen_ecs::prelude::*;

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
    assert!(Values::one(Hollow(MaybeUninit::uninit())).as_plain_bytes().is_none());
}

#[test]
fn memory_that_may_change_while_shared_is_never_lent_as_bytes() {
    poses_as_a_number!(Shifting(AtomicU32), |value| value.get_mut());
    assert!(Values::one(Shifting(AtomicU32::new(0))).as_plain_bytes().is_none());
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

    assert_eq!(Values::one(Number(1)).as_plain_bytes(), Some(&[1, 0, 0, 0][..]));
    assert_eq!(Values::one(Nested::zeroed()).as_plain_bytes(), Some(&[0; 112][..]));
    assert_eq!(Values::one(Padded(1, 2)).as_plain_bytes(), None);
    assert_eq!(Values::one(Flag(true)).as_plain_bytes(), None);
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
