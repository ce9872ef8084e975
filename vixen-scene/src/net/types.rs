//! The types that say `replicated`, which both sides must have alike.

use std::any::TypeId;
use std::fmt::Write;
use std::sync::LazyLock;

use vixen_ecs::__dynamic::{
    ComponentType, DerivedEvent, LeafType, Role, Shape, derived_events, slot_of,
};
use vixen_ecs::{ComponentInfo, Entity, FieldInfo, TypeInfo, registry};
use xxhash_rust::xxh3::xxh3_64;

use super::UnitId;
use super::outline::Outline;
use super::scalars::Scalars;
use super::scale::Scale;

pub(super) static TYPES: LazyLock<Types> = LazyLock::new(Types::new);

pub(super) struct Types {
    /// The resources, the components and the events, each by name.
    pub(super) all: Vec<WireType>,
    pub(super) resource_count: UnitId,
    /// By the id of a component's type, its index.
    components: Vec<Option<usize>>,
    pub(super) fingerprint: u32,
}

pub(super) struct WireType {
    pub(super) name: &'static str,
    /// For an event, that of a list of them.
    pub(super) ty: &'static ComponentType,
    pub(super) purpose: Purpose,
    /// Of all that decides what its words mean.
    pub(super) hash: u32,
    pub(super) can_refer: bool,
    pub(super) is_keyed: bool,
    pub(super) outline: Outline,
    pub(super) scalars: Scalars,
}

#[derive(Clone, Copy)]
pub(super) enum Purpose {
    Resource(&'static ComponentInfo),
    Component,
    Event(&'static DerivedEvent),
}

pub(super) fn is_replicated(ty: &ComponentType) -> bool {
    ty.info.is_some_and(|info| info.is_replicated)
}

impl Types {
    fn new() -> Self {
        let is_sent = |info: &&ComponentInfo| is_replicated(info.component_type());
        let of = |info: &ComponentInfo, purpose| {
            WireType::new(info.name(), info.component_type(), purpose)
        };
        let mut all = Vec::from_iter(
            registry().resources().filter(is_sent).map(|info| of(info, Purpose::Resource(info))),
        );
        let resource_count = all.len() as UnitId;
        let mut components = Vec::new();
        for info in registry().components().filter(is_sent) {
            let id = info.component_type().id;
            components.resize(components.len().max(id + 1), None);
            components[id] = Some(all.len());
            all.push(of(info, Purpose::Component));
        }
        for &event in derived_events() {
            let list = (event.list_type)();
            if list
                .info
                .and_then(|list| list.unwrapped().element())
                .is_some_and(|one| one.is_replicated)
            {
                all.push(WireType::new(event.name, list, Purpose::Event(event)));
            }
        }
        Self { fingerprint: fingerprint_of(&all), all, resource_count, components }
    }

    #[inline]
    pub(super) fn index_of_component(&self, ty: &ComponentType) -> Option<usize> {
        *self.components.get(ty.id)?
    }

    #[inline]
    pub(super) fn unit_of(&self, entity: Entity) -> UnitId {
        self.resource_count.wrapping_add(slot_of(entity) as UnitId)
    }
}

pub(super) fn fingerprint_of(types: &[WireType]) -> u32 {
    xxh3_64(&Vec::from_iter(types.iter().flat_map(|ty| ty.hash.to_le_bytes()))) as u32
}

impl WireType {
    fn new(name: &'static str, ty: &'static ComponentType, purpose: Purpose) -> Self {
        let info = ty.info.expect("a replicated type is reflected");
        let mut description = format!("{name} {} ", what(ty, purpose));
        describe(info, &mut Vec::new(), &mut description);
        Self {
            name,
            ty,
            purpose,
            hash: xxh3_64(description.as_bytes()) as u32,
            can_refer: ty.can_refer_to_entities(),
            is_keyed: ty.is_keyed(),
            outline: Outline::of(info, Scale::EXACT),
            scalars: Scalars::of(info),
        }
    }
}

/// Whether a component is sparse or tracked is each side's own business.
fn what(ty: &ComponentType, purpose: Purpose) -> String {
    match (purpose, ty.role) {
        (Purpose::Resource(_), _) => "resource".to_owned(),
        (Purpose::Event(_), _) => "event".to_owned(),
        (_, Role::Relation(rules)) => format!("relation {}", rules.is_exclusive),
        (_, Role::Isotope(keys)) => {
            let first = (0..keys.count().min(256)).map(|key| keys.spell(key));
            format!("isotope {} {}", keys.count(), Vec::from_iter(first).join(" "))
        }
        _ => "component".to_owned(),
    }
}

fn describe(info: &'static TypeInfo, seen: &mut Vec<TypeId>, out: &mut String) {
    if let Some(earlier) = seen.iter().position(|&id| id == info.id) {
        _ = write!(out, "#{earlier}");
        return;
    }
    seen.push(info.id);
    let mut fields = |fields: &[FieldInfo], out: &mut String| {
        for field in fields.iter().filter(|field| !field.is_private) {
            _ = write!(out, "({} {:?} ", field.name, field.precision);
            describe(field.type_info(), seen, out);
            out.push(')');
        }
    };
    match info.shape {
        Shape::Leaf(LeafType::Foreign(_)) => out.push_str("foreign"),
        Shape::Leaf(_) => out.push_str(info.name),
        Shape::Newtype(_) | Shape::Struct(_) => fields(info.fields(), out),
        Shape::Enum(variants) => {
            for variant in variants {
                out.extend(["|", variant.name]);
                fields(variant.fields(), out);
            }
        }
        Shape::Array(..) | Shape::List(_) | Shape::Opt(_) | Shape::Map(..) => {
            let length = if let Shape::Array(_, length) = info.shape { length } else { 0 };
            _ = write!(out, "[{} {length} ", info.name);
            info.inner_types().for_each(|inner| describe(inner, seen, out));
        }
    }
    seen.pop();
}
