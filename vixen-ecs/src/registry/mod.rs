//! The components and kinds of the program, by name. The derives register them at link time.

mod info;
mod names;
mod registration;

use std::sync::OnceLock;
use std::{fmt, slice};

use rustc_hash::FxHashMap;

use crate::entity::Entity;
use crate::error::{Error, ErrorKind};
use crate::opaque::debug_by_name;
use crate::reflect::path;
use crate::storage::{Attachment, ComponentType};
use info::Category;
pub use info::ComponentInfo;
use names::Names;
pub use registration::{Registration, Registrations};

/// Gives the target that a path names between brackets, or else advice.
type FindTarget<'a> = &'a mut dyn FnMut(&str) -> Result<Entity, String>;

/// Every component of the program that is not transient. It comes from [`registry`].
pub struct Registry {
    components: Names,
    /// The same without Vixen's own.
    listed: Vec<&'static ComponentInfo>,
    kinds: Names,
    /// The derived resources, and the entries of a save.
    beside_entities: Names,
    resources: Vec<&'static ComponentInfo>,
    transients: Vec<&'static ComponentInfo>,
    by_type: FxHashMap<usize, &'static ComponentInfo>,
}

/// The components of the program, by name.
///
/// The derive registers each one; a generic one needs
/// [`register_component!`](crate::register_component). The linker drops a dependency that the
/// program never names, components and all; `use that_crate as _;` keeps it.
///
/// ```standalone_crate
/// # use {bytemuck::Zeroable, vixen_ecs::prelude::*};
/// #[derive(Clone, Zeroable, Component)]
/// struct Frozen;
///
/// let names: Vec<_> = vixen_ecs::registry().iter().map(|info| info.name()).collect();
/// assert_eq!(names, ["Frozen", "SceneRoot"]);
/// ```
pub fn registry() -> &'static Registry {
    static REGISTRY: OnceLock<Registry> = OnceLock::new();
    REGISTRY.get_or_init(|| {
        // The order of registrations differs between builds.
        let late = inventory::iter::<Registrations>().flat_map(|registrations| registrations.0());
        let all = inventory::iter::<Registration>().chain(late);
        let mut all = Vec::from_iter(all.map(|registration| &registration.0));
        all.sort_by_key(|info| (info.name, info.component_type()));
        all.dedup_by_key(|info| (info.name, info.component_type()));
        let of = |is_wanted: fn(Category) -> bool| {
            Vec::from_iter(all.iter().copied().filter(|info| is_wanted(info.category)))
        };
        let named = of(|category| !matches!(category, Category::Transient));
        let beside_entities =
            of(|category| matches!(category, Category::Resource(_) | Category::SaveEntry(_)));
        let components = of(|category| matches!(category, Category::Component));
        Registry {
            listed: components.iter().copied().filter(|info| !info.is_built_in()).collect(),
            components: Names::new("component", components),
            kinds: Names::new("kind", of(|category| matches!(category, Category::Kind))),
            beside_entities: Names::new("resource", beside_entities),
            resources: of(|category| matches!(category, Category::Resource(_))),
            transients: of(|category| matches!(category, Category::Transient)),
            by_type: named.into_iter().rev().map(|info| (info.component_type().id, info)).collect(),
        }
    })
}

impl Registry {
    /// The components, sorted by name.
    pub fn iter(&self) -> RegistryIter<'_> {
        RegistryIter(self.listed.iter())
    }

    /// As [`iter`](Self::iter), with Vixen's own.
    #[doc(hidden)]
    pub fn components(&self) -> RegistryIter<'_> {
        RegistryIter(self.components.sorted.iter())
    }

    /// The component with this name or alias.
    ///
    /// # Errors
    /// If no type has the name, or two have.
    pub fn get(&self, name: &str) -> Result<&'static ComponentInfo, Error> {
        self.components.get(name)
    }

    /// As [`get`](Self::get), without the cost of an error's advice. `None` if it is unknown.
    #[doc(hidden)]
    pub fn find(&self, name: &str) -> Option<Result<&'static ComponentInfo, Error>> {
        self.components.find(name)
    }

    #[doc(hidden)]
    pub fn kinds(&self) -> RegistryIter<'_> {
        RegistryIter(self.kinds.sorted.iter())
    }

    #[doc(hidden)]
    pub fn find_kind(&self, name: &str) -> Option<Result<&'static ComponentInfo, Error>> {
        self.kinds.find(name)
    }

    #[doc(hidden)]
    pub fn kind(&self, name: &str) -> Result<&'static ComponentInfo, Error> {
        self.kinds.get(name)
    }

    #[doc(hidden)]
    pub fn resources(&self) -> RegistryIter<'_> {
        RegistryIter(self.resources.iter())
    }

    #[doc(hidden)]
    pub fn transients(&self) -> RegistryIter<'_> {
        RegistryIter(self.transients.iter())
    }

    #[doc(hidden)]
    pub fn find_resource(&self, name: &str) -> Option<Result<&'static ComponentInfo, Error>> {
        self.beside_entities.find(name)
    }

    #[doc(hidden)]
    pub fn resource(&self, name: &str) -> Result<&'static ComponentInfo, Error> {
        self.beside_entities.get(name)
    }

    /// The entry of a component, of a resource or of a kind's tag.
    #[doc(hidden)]
    pub fn of(&self, ty: &ComponentType) -> Option<&'static ComponentInfo> {
        self.by_type.get(&ty.id).copied()
    }

    /// The component and the key or target that a path starts with, and the rest of the path.
    #[doc(hidden)]
    pub fn split_path<'a>(
        &self,
        path: &'a str,
        find_target: FindTarget<'_>,
    ) -> Result<(&'static ComponentInfo, Attachment, &'a str), Error> {
        let (name, rest) = self.components.split(path);
        let info = self.get(name)?;
        let ty = info.component_type();
        if !ty.is_keyed() {
            return Ok((info, ty.into(), rest));
        }
        let unknown = |message: String| Error::new(ErrorKind::UnknownName, message);
        let spelt = path::segments(rest).next().ok_or_else(|| {
            unknown(match ty.key_shape() {
                Some(shape) => {
                    let example = Attachment { ty, key: shape.parse("0").unwrap_or(0) }.spell(name);
                    format!("`{name}` is an isotope, so it needs a key, as in `{example}`")
                }
                None => format!("`{name}` is a relation, so it needs a target, as in `{name}[id]`"),
            })
        })?;
        let (noun, key) = match ty.key_shape() {
            Some(shape) => ("key", shape.parse(spelt)),
            None => ("target", find_target(spelt).map(Entity::to_bits)),
        };
        let key =
            key.map_err(|advice| unknown(format!("`{name}` has no {noun} `{spelt}`; {advice}")))?;
        Ok((info, Attachment { ty, key }, rest.split_once(spelt).map_or("", |(_, rest)| rest)))
    }

    /// As [`split_path`](Self::split_path), for a path that starts with a resource.
    #[doc(hidden)]
    pub fn split_resource_path<'a>(
        &self,
        path: &'a str,
    ) -> Result<(&'static ComponentInfo, &'a str), Error> {
        let (name, rest) = self.beside_entities.split(path);
        self.resource(name).map(|info| (info, rest))
    }

    /// As [`split_path`](Self::split_path), for a name with nothing after it.
    #[doc(hidden)]
    pub fn attachment(
        &self,
        name: &str,
        find_target: FindTarget<'_>,
    ) -> Result<(&'static ComponentInfo, Attachment), Error> {
        let (info, attachment, rest) = self.split_path(name, find_target)?;
        match path::segments(rest).next() {
            None => Ok((info, attachment)),
            Some(_) => {
                let start = name.strip_suffix(rest.trim_start_matches(']')).unwrap_or(name);
                let message = format_args!("`{name}` is not a component; did you mean `{start}`?");
                Err(Error::new(ErrorKind::UnknownName, message))
            }
        }
    }
}

impl<'a> IntoIterator for &'a Registry {
    type Item = &'static ComponentInfo;
    type IntoIter = RegistryIter<'a>;

    fn into_iter(self) -> RegistryIter<'a> {
        self.iter()
    }
}

impl fmt::Debug for Registry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self).finish()
    }
}

/// The components of a [`Registry`], sorted by name.
#[derive(Clone)]
#[must_use = "iterators are lazy"]
pub struct RegistryIter<'a>(slice::Iter<'a, &'static ComponentInfo>);

impl Iterator for RegistryIter<'_> {
    type Item = &'static ComponentInfo;

    fn next(&mut self) -> Option<Self::Item> {
        self.0.next().copied()
    }
}

debug_by_name!(RegistryIter<'a>);
