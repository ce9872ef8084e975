//! How a type gets into the registry, at link time.

use super::info::{Author, Category, ComponentInfo, DefaultFn, TypeFn};
use crate::component::{
    DeclaresKind, KindTag, Resource, Standing, Stored, Transition, UntilExit, Waiting,
};
use crate::storage::{ComponentType, ResourceType};

/// What a derive submits.
#[doc(hidden)]
pub struct Registration(pub(super) ComponentInfo);

inventory::collect!(Registration);

/// What a derive submits where it cannot tell by itself what there is to register.
#[doc(hidden)]
pub struct Registrations(pub fn() -> &'static [Registration]);

inventory::collect!(Registrations);

impl Registration {
    pub const fn component<T: Stored>(
        name: &'static str,
        aliases: &'static [&'static str],
        default: DefaultFn,
    ) -> Self {
        let is_reflected = T::DESCRIPTOR.reflection.is_some();
        let category = if is_reflected { Category::Component } else { Category::Transient };
        let ty = ComponentType::of::<T>;
        Self(ComponentInfo {
            name,
            aliases,
            ty,
            default,
            required: &[],
            category,
            author: Author::Game,
        })
    }

    pub const fn resource<T: Stored>(aliases: &'static [&'static str]) -> Self {
        Self::beside_entities::<T>(aliases, Category::Resource(ResourceType::of::<T>()))
    }

    pub const fn save_entry<T: Stored>(aliases: &'static [&'static str]) -> Self {
        Self::beside_entities::<T>(aliases, Category::SaveEntry(ResourceType::of::<T>()))
    }

    const fn beside_entities<T: Stored>(
        aliases: &'static [&'static str],
        category: Category,
    ) -> Self {
        let name = T::DESCRIPTOR.name;
        let ty = ComponentType::of::<T>;
        Self(ComponentInfo {
            name,
            aliases,
            ty,
            default: || None,
            required: &[],
            category,
            author: Author::Game,
        })
    }

    pub const fn kind<K: DeclaresKind>(
        aliases: &'static [&'static str],
        required: &'static [TypeFn],
    ) -> Self {
        let ty = ComponentType::of::<KindTag<K>>;
        Self(ComponentInfo {
            name: K::KIND_INFO.id.name,
            aliases,
            ty,
            default: || None,
            required,
            category: Category::Kind,
            author: Author::Game,
        })
    }

    pub(crate) const fn built_in(self) -> Self {
        Self(ComponentInfo { author: Author::Vixen, ..self.0 })
    }

    const fn for_a_state(self) -> Self {
        Self(ComponentInfo { author: Author::State, ..self.0 })
    }

    /// Those of the types that a world keeps for the state `S`.
    pub const fn of_state<S: Resource>() -> &'static [Self] {
        &const {
            [
                Self::resource::<Standing<S>>(S::STANDING.1).for_a_state(),
                Self::save_entry::<Waiting<Transition<S>>>(S::TRANSITION_LIST.1).for_a_state(),
                Self::component::<UntilExit<S>>(S::UNTIL_EXIT.0, S::UNTIL_EXIT.1, || None)
                    .for_a_state(),
            ]
        }
    }
}

/// Gives an instance of a generic component a name in files and in the Add Component menu.
///
/// A generic component works in code without this, but capturing it in a scene is an error, and so
/// is turning a snapshot of it into bytes. One that is transient needs it only for the latter.
/// Old names may follow the name, as aliases.
///
/// ```standalone_crate
/// # use {bytemuck::Zeroable, vixen_ecs::prelude::*};
/// #[derive(Clone, Zeroable, Component)]
/// struct Buffer<T> {
///     items: List<T>,
/// }
///
/// register_component!(Buffer<u8>, "ByteBuffer");
/// # fn main() { assert!(vixen_ecs::registry().get("ByteBuffer").is_ok()); }
/// ```
#[macro_export]
macro_rules! register_component {
    ($type:ty, $name:expr $(, $alias:expr)* $(,)?) => {
        $crate::__private::submit! {
            ::core::stringify!($type);
            $crate::__private::Registration::component::<$type>($name, &[$($alias),*], || {
                #[allow(unused_imports)]
                use $crate::__private::{HasDefault as _, NoDefault as _};
                (&$crate::__private::Probe::<$type>::NEW).declared_default()
            })
        }
    };
}

/// Submits to inventory, and has the linker keep the submission. `$key` tells it from the others
/// that one macro call makes in one module.
#[doc(hidden)]
#[macro_export]
macro_rules! __submit {
    ($key:expr; $($value:tt)*) => {
        $crate::__private::inventory::submit! { $($value)* }
        $crate::__keep! { $key }
    };
}

/// wasm-ld runs the constructors of a library's object file only if it needs a symbol of that file,
/// and it needs every export. A static lies in the same file as the other statics of its module.
#[cfg(target_family = "wasm")]
#[doc(hidden)]
#[macro_export]
macro_rules! __keep {
    ($key:expr) => {
        const _: () = {
            // SAFETY: only another of these bytes, which nothing reads, can have the same name.
            #[unsafe(export_name = ::core::concat!(
                                "__vixen:", ::core::module_path!(), ":", ::core::file!(), ":",
                                ::core::line!(), ":", ::core::column!(), ":", $key
                            ))]
            static KEEP: u8 = 0;
        };
    };
}

#[cfg(not(target_family = "wasm"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __keep {
    ($key:expr) => {};
}
