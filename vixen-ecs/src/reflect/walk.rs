//! Walks over whole reflected values, and over their types.

#![doc(hidden)]

use std::any::TypeId;

use super::look::{Group, Label, Look, Trail, child_mut, children, key, label, look};
use super::{KindId, Leaf, LeafMut, LeafType, Number, Reflect, Shape, Spelling, TypeInfo};
use crate::entity::Entity;

/// Visits `value` and everything inside it, parents first.
pub fn visit(value: &dyn Reflect, trail: &Trail, each: &mut impl FnMut(&dyn Reflect, &Trail)) {
    each(value, trail);
    if let Some(group) = Group::of(value) {
        for (index, child) in children(value).enumerate() {
            visit(child, &trail.then(label(value, group, index)), each);
        }
    }
}

/// As [`visit`].
pub fn visit_mut(
    value: &mut dyn Reflect,
    trail: &Trail,
    each: &mut impl FnMut(&mut dyn Reflect, &Trail),
) {
    each(value, trail);
    if let Some(group) = Group::of(value) {
        for index in 0..group.count() {
            match value.keyed_mut().and_then(|map| map.entry_mut(index)) {
                Some((key, child)) => visit_mut(child, &trail.then(Label::Key(key)), each),
                None => visit_mut(child_mut(value, index), &trail.then(group.label(index)), each),
            }
        }
    }
}

/// Visits every entity reference inside `value` but `Entity::NONE`.
pub fn references(value: &dyn Reflect, mut each: impl FnMut(Entity, &Trail)) {
    visit(value, &Trail::START, &mut |value, trail| {
        if let Some(Leaf::Entity(entity)) = value.leaf()
            && !entity.is_none()
        {
            each(entity, trail);
        } else if let Some(Leaf::Foreign(foreign)) = value.leaf() {
            for entity in foreign.references() {
                each(entity, trail);
            }
        }
    });
}

/// Replaces the same references. `remap` is also told the kind that a `Handle` asks for.
pub fn remap_references(
    value: &mut dyn Reflect,
    mut remap: impl FnMut(Entity, Option<KindId>, &Trail) -> Entity,
) {
    visit_mut(value, &Trail::START, &mut |value, trail| {
        let info = value.info();
        if let Some(LeafMut::Entity(entity)) = value.leaf_mut()
            && !entity.is_none()
        {
            *entity = remap(*entity, info.handle_kind(), trail);
        } else if let Some(LeafMut::Foreign(foreign)) = value.leaf_mut() {
            foreign.remap(|entity| remap(entity, None, trail));
        }
    });
}

/// The way to the first place where two values of one type differ, as indices of children.
/// `is_same` compares references.
pub fn first_difference(
    left: &dyn Reflect,
    right: &dyn Reflect,
    is_same: &impl Fn(Entity, Entity) -> bool,
) -> Option<Vec<usize>> {
    if !starts_alike(left, right, is_same) {
        return Some(Vec::new());
    }
    children(left).zip(children(right)).enumerate().find_map(|(index, (left, right))| {
        let mut route = first_difference(left, right, is_same)?;
        route.insert(0, index);
        Some(route)
    })
}

/// The way to every place where two values of one world's type differ.
pub fn differences(left: &dyn Reflect, right: &dyn Reflect) -> Vec<Vec<usize>> {
    if !starts_alike(left, right, &|left, right| left == right) {
        return vec![Vec::new()];
    }
    let mut routes = Vec::new();
    for (index, (left, right)) in children(left).zip(children(right)).enumerate() {
        for mut route in differences(left, right) {
            route.insert(0, index);
            routes.push(route);
        }
    }
    routes
}

/// Whether two values are equal leaves, or groups of one form.
fn starts_alike(
    left: &dyn Reflect,
    right: &dyn Reflect,
    is_same: &impl Fn(Entity, Entity) -> bool,
) -> bool {
    match (look(left), right.leaf()) {
        (Look::Leaf(Leaf::Entity(left)), Some(Leaf::Entity(right))) => is_same(left, right),
        (Look::Leaf(Leaf::Foreign(left)), Some(Leaf::Foreign(right))) => {
            left.is_like(right, is_same)
        }
        (Look::Leaf(left), right) => Some(left) == right,
        (Look::Group(Group::Map(len)), _) => {
            let is_same_key = |index| {
                key(left, index)
                    .zip(key(right, index))
                    .is_some_and(|(left, right)| first_difference(left, right, is_same).is_none())
            };
            len == right.form() && (0..len).all(is_same_key)
        }
        (Look::Group(_), _) => left.form() == right.form(),
    }
}

/// Feeds `value` to a hash, in a way that no machine changes. `identify` numbers references.
///
/// A number is its little-endian bytes, except that all NaNs are alike. A flat value without a NaN
/// is fed as it is packed on a little-endian 64-bit machine.
pub fn hash(value: &dyn Reflect, identify: &impl Fn(Entity) -> u64, feed: &mut impl FnMut(&[u8])) {
    let mut word = |word: u64| feed(&word.to_le_bytes());
    match look(value) {
        Look::Leaf(Leaf::Bool(flag)) => feed(&[flag.into()]),
        Look::Leaf(Leaf::Char(character)) => feed(&u32::from(character).to_le_bytes()),
        Look::Leaf(Leaf::Entity(entity)) => word(identify(entity)),
        Look::Leaf(Leaf::Number(Number::F32(number), _)) if !number.is_nan() => {
            feed(&number.to_le_bytes())
        }
        Look::Leaf(Leaf::Number(number, ty)) => {
            feed(&number.identity().to_le_bytes()[..ty.portable_size()])
        }
        Look::Leaf(Leaf::Text(text)) => {
            word(text.len() as u64);
            feed(text.as_bytes());
        }
        Look::Leaf(Leaf::Foreign(foreign)) => {
            let text = foreign.spelt(&|entity| Spelling::Bits(identify(entity)));
            word(text.len() as u64);
            feed(text.as_bytes());
        }
        Look::Group(group) => {
            match group {
                Group::Map(len) => {
                    word(len as u64);
                    (0..len)
                        .filter_map(|index| key(value, index))
                        .for_each(|key| hash(key, identify, feed));
                }
                Group::Variant(index, _) => feed(&(index as u32).to_le_bytes()),
                Group::List(_) | Group::Opt(_) => word(value.form() as u64),
                Group::Newtype | Group::Struct(_) | Group::Array(_) => {}
            }
            children(value).for_each(|child| hash(child, identify, feed));
        }
    }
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
            pending.extend(info.inner_types());
        }
    }
    false
}

pub fn can_refer_to_entities(info: &'static TypeInfo) -> bool {
    can_contain(info, |info| {
        matches!(info.shape, Shape::Leaf(LeafType::Entity(_) | LeafType::Foreign(_)))
    })
}
