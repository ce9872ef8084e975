//! Walks over whole reflected values.

#![doc(hidden)]

use std::any::TypeId;

use super::{Leaf, LeafMut, Reflect, Shape, TypeInfo};
use crate::entity::Entity;

/// The children of `value`, in order.
pub fn children(value: &dyn Reflect) -> impl Iterator<Item = &dyn Reflect> {
    (0..).map_while(|index| value.child(index))
}

/// Visits `value` and everything inside it, parents first.
pub fn visit_mut(value: &mut dyn Reflect, visit: &mut dyn FnMut(&mut dyn Reflect)) {
    visit(value);
    for index in 0.. {
        let Some(child) = value.child_mut(index) else { break };
        visit_mut(child, visit);
    }
}

/// Replaces every entity reference inside `value` but `Entity::NONE`.
pub fn remap_entities(value: &mut dyn Reflect, remap: &mut dyn FnMut(Entity) -> Entity) {
    visit_mut(value, &mut |value| match value.leaf_mut() {
        Some(LeafMut::Entity(entity)) if !entity.is_none() => *entity = remap(*entity),
        _ => {}
    });
}

/// The way to the first place where two values of one type differ, as indices of children.
pub fn first_difference(left: &dyn Reflect, right: &dyn Reflect) -> Option<Vec<usize>> {
    let is_same = match (left.leaf(), right.leaf()) {
        (Some(Leaf::Bool(left)), Some(Leaf::Bool(right))) => left == right,
        (Some(Leaf::Char(left)), Some(Leaf::Char(right))) => left == right,
        (Some(Leaf::Text(left)), Some(Leaf::Text(right))) => left == right,
        (Some(Leaf::Entity(left)), Some(Leaf::Entity(right))) => left == right,
        (Some(Leaf::Number(left)), Some(Leaf::Number(right))) => {
            left.identity() == right.identity()
        }
        _ => left.form() == right.form(),
    };
    if !is_same {
        return Some(Vec::new());
    }
    children(left).zip(children(right)).enumerate().find_map(|(index, (left, right))| {
        let mut route = first_difference(left, right)?;
        route.insert(0, index);
        Some(route)
    })
}

/// Whether `info` or any type that it can contain passes `test`.
pub fn can_contain(info: &'static TypeInfo, test: impl Fn(&TypeInfo) -> bool) -> bool {
    let mut seen: Vec<TypeId> = Vec::new();
    let mut pending = vec![info];
    while let Some(info) = pending.pop() {
        if test(info) {
            return true;
        }
        if !seen.contains(&info.id) {
            seen.push(info.id);
            let in_variants = info.variants().iter().flat_map(|variant| variant.fields());
            pending.extend(info.fields().iter().chain(in_variants).map(|field| field.type_info()));
            pending.extend(info.element());
        }
    }
    false
}

pub fn can_refer_to_entities(info: &'static TypeInfo) -> bool {
    can_contain(info, |info| matches!(info.shape, Shape::Entity(_)))
}
