//! The types of this program, which snapshot bytes must have been written with.

use std::collections::HashMap;
use std::sync::LazyLock;

use vixen_ecs::__dynamic::{ComponentType, Role, derived_events};
use vixen_ecs::{ComponentInfo, registry};

use crate::binary::container::{Input, push_count, push_text};
use crate::binary::schema::Schema;

pub(super) static CATALOGUE: LazyLock<Catalogue> = LazyLock::new(Catalogue::new);

/// Transient types are not in it, so a build may have more of those, as for its editor.
pub(super) struct Catalogue {
    /// The components and the kinds.
    pub(super) stored: Vec<&'static ComponentType>,
    pub(super) indices: HashMap<usize, usize>,
    /// A list of every [`Described`].
    pub(super) bytes: Vec<u8>,
}

/// One type, as the bytes describe it.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Described<'a> {
    pub(super) name: &'a str,
    /// In words, such as "a sparse component".
    pub(super) what: &'a str,
    pub(super) schema: &'a [u8],
}

impl<'a> Described<'a> {
    fn push(&self, out: &mut Vec<u8>) {
        push_text(out, self.name);
        push_text(out, self.what);
        push_count(out, self.schema.len());
        out.extend(self.schema);
    }

    pub(super) fn read_all(mut input: Input<'a>) -> Option<Vec<Self>> {
        let mut entries = Vec::new();
        while !input.0.is_empty() {
            let name = input.text()?;
            let what = input.text()?;
            entries.push(Self { name, what, schema: input.blob()?.0 });
        }
        Some(entries)
    }
}

fn describe(info: &ComponentInfo) -> String {
    let ty = info.component_type();
    let tracked = if ty.tracked { "tracked " } else { "" };
    match ty.role {
        Role::Table => format!("a {tracked}component"),
        Role::Sparse | Role::Identity => format!("a sparse {tracked}component"),
        Role::Isotope(_) => "an isotope".to_owned(),
        Role::Relation(rules) => {
            let start = if rules.is_exclusive { "an exclusive" } else { "a" };
            let end =
                if rules.despawns_with_target { " that despawns with its target" } else { "" };
            format!("{start} relation{end}")
        }
        Role::Kind(_) => {
            let required: Vec<_> = info.required().map(|ty| ty.name).collect();
            format!("a kind that requires [{}]", required.join(", "))
        }
    }
}

impl Catalogue {
    fn new() -> Self {
        let mut bytes = Vec::new();
        let mut list = |name: &str, what: &str, ty: &ComponentType| {
            let mut schema = Vec::new();
            if let Some(described) = Schema::of(ty) {
                described.push(&mut schema);
            }
            Described { name, what, schema: &schema }.push(&mut bytes);
        };
        let mut stored = Vec::new();
        for info in registry().components().chain(registry().kinds()) {
            list(info.name(), &describe(info), info.component_type());
            stored.push(info.component_type());
        }
        for info in registry().resources() {
            list(info.name(), "a resource", info.component_type());
        }
        for event in derived_events() {
            list(event.name, "an event", (event.list_type)());
        }
        let indices = stored.iter().map(|ty| ty.id).zip(0..).collect();
        Self { stored, indices, bytes }
    }
}

/// The transient types that have this name. Nearly always that is one.
pub(super) fn transients_named(name: &str) -> impl Iterator<Item = &'static ComponentType> {
    let namesakes = registry().transients().filter(move |info| info.name() == name);
    namesakes.map(ComponentInfo::component_type)
}
