//! One entry of the registry.

use std::fmt;

use crate::component::KeyShape;
use crate::reflect::{TypeInfo, Value};
use crate::storage::{ComponentType, ResourceType, Values};

/// Says whether there is a declared default, without evaluating it.
pub(super) type DefaultFn = fn() -> Option<fn() -> Values>;
pub(super) type TypeFn = fn() -> &'static ComponentType;

/// A component, an isotope or a relation, as files and editors know it.
pub struct ComponentInfo {
    pub(super) name: &'static str,
    pub(super) aliases: &'static [&'static str],
    pub(super) ty: TypeFn,
    pub(super) default: DefaultFn,
    /// For a kind, which is registered as its tag.
    pub(super) required: &'static [TypeFn],
    pub(super) category: Category,
    pub(super) author: Author,
}

/// Whose type it is.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Author {
    Game,
    Vixen,
    /// Vixen keeps it for one of the game's states.
    State,
}

#[derive(Clone, Copy)]
pub(super) enum Category {
    Component,
    Kind,
    Resource(ResourceType),
    /// What a save has among its resources, and is none: its own record, or unread events.
    SaveEntry(ResourceType),
    /// No file names it, but snapshot bytes do.
    Transient,
}

impl ComponentInfo {
    /// Its name in files.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Its fields and its doc comments.
    pub fn type_info(&self) -> &'static TypeInfo {
        self.component_type().info.expect("a registered component is reflected")
    }

    /// Whether it is a [`DefaultComponent`](crate::DefaultComponent).
    pub fn has_default(&self) -> bool {
        (self.default)().is_some()
    }

    /// Whether it is an [`Isotope`](crate::Isotope), whose name needs a key.
    pub fn is_isotope(&self) -> bool {
        self.component_type().key_shape().is_some()
    }

    /// Whether it is a [`Relation`](crate::Relation), whose name needs a target.
    pub fn is_relation(&self) -> bool {
        self.component_type().relation().is_some()
    }

    /// The keys of an isotope that is keyed by an enum; otherwise none.
    pub fn key_names(&self) -> Vec<&'static str> {
        match self.component_type().key_shape() {
            Some(KeyShape::Named(keys)) => keys.iter().map(|key| key.name).collect(),
            _ => Vec::new(),
        }
    }

    /// What [`World::add_fresh`](crate::World::add_fresh) gives: the default, or else zeroes.
    pub fn fresh_value(&self) -> Value {
        value_of(&self.fresh())
    }

    /// What [`World::add`](crate::World::add) gives.
    pub fn zero_value(&self) -> Value {
        value_of(&self.zero())
    }

    #[doc(hidden)]
    pub fn component_type(&self) -> &'static ComponentType {
        (self.ty)()
    }

    pub(crate) fn resource(&self) -> ResourceType {
        match self.category {
            Category::Resource(ty) | Category::SaveEntry(ty) => ty,
            Category::Component | Category::Kind | Category::Transient => {
                panic!("`{}` is no resource", self.name)
            }
        }
    }

    #[doc(hidden)]
    pub fn is_save_entry(&self) -> bool {
        matches!(self.category, Category::SaveEntry(_))
    }

    /// Whether it is Vixen's own, and so in no list that people choose from.
    #[doc(hidden)]
    pub fn is_built_in(&self) -> bool {
        self.author != Author::Game
    }

    #[doc(hidden)]
    pub fn is_of_a_state(&self) -> bool {
        self.author == Author::State
    }

    #[doc(hidden)]
    pub fn required(&self) -> impl Iterator<Item = &'static ComponentType> + use<> {
        self.required.iter().map(|ty| ty())
    }

    #[doc(hidden)]
    pub fn fresh(&self) -> Values {
        (self.default)().map_or_else(|| self.zero(), |default| default())
    }

    #[doc(hidden)]
    pub fn zero(&self) -> Values {
        let mut zero = Values::new(self.component_type());
        zero.push_zeroed();
        zero
    }
}

fn value_of(one: &Values) -> Value {
    Value::of(one.get(0).reflect().expect("a registered component is reflected"))
}

impl fmt::Debug for ComponentInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}
