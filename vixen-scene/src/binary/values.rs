//! The values of a column as bytes, for scenes and for snapshots alike.

use vixen_ecs::__dynamic::walk::{self, Group, Look};
use vixen_ecs::__dynamic::{ComponentType, Leaf, LeafMut, Number, Opaque, Values};
use vixen_ecs::{Entity, Reflect, TypeInfo};

use super::DEEPEST_RECURSION;
use super::container::{Input, push_count, push_index, push_text};
use super::schema::{Numeral, has_native_numbers};
use crate::contents::Budget;

/// What a format decides for itself when it writes.
pub(super) trait Dialect {
    /// Whether a reference is the bits of its handle, and a NaN keeps its bits, which differ between machines.
    const IS_EXACT: bool;
    const DEEPEST: usize;

    fn push_reference(&self, out: &mut Vec<u8>, entity: Entity);

    fn foreign_text(&self, foreign: &dyn Opaque) -> Result<String, String>;
}

/// It fails with the cause.
pub(super) fn push_values<D: Dialect>(
    out: &mut Vec<u8>,
    values: &Values,
    dialect: &D,
) -> Result<(), String> {
    let ty = values.component_type();
    let packed = match D::IS_EXACT {
        true if has_native_numbers(ty) => values.packed(),
        false if !ty.can_refer_to_entities() => values.portably_packed(),
        _ => None,
    };
    if let Some(bytes) = packed {
        out.extend_from_slice(&bytes);
        return Ok(());
    }
    let mut reflected = (0..values.len()).map_while(|row| values.get(row).reflect());
    if ty.size() == 0 {
        // Such values are all alike.
        let start = out.len();
        reflected.take(1).try_for_each(|value| push_value(out, value, dialect, D::DEEPEST))?;
        let each = out.split_off(start);
        out.extend(each.repeat(values.len()));
        return Ok(());
    }
    reflected.try_for_each(|value| push_value(out, value, dialect, D::DEEPEST))
}

fn one_nan(number: Number) -> Number {
    match number {
        Number::F32(float) if float.is_nan() => Number::F32(f32::from_bits(0x7FC0_0000)),
        Number::F64(float) if float.is_nan() => Number::F64(f64::from_bits(0x7FF8 << 48)),
        _ => number,
    }
}

pub(super) fn push_value<D: Dialect>(
    out: &mut Vec<u8>,
    value: &dyn Reflect,
    dialect: &D,
    levels: usize,
) -> Result<(), String> {
    let group = match walk::look(value) {
        Look::Leaf(leaf) => return push_leaf(out, leaf, dialect),
        Look::Group(group) => group,
    };
    let Some(levels) = levels.checked_sub(1) else {
        return Err(format!("its values are nested deeper than {}", D::DEEPEST));
    };
    match group {
        Group::Opt(is_some) => out.push(is_some.into()),
        Group::Variant(index, _) => push_index(out, index),
        Group::List(len) | Group::Map(len) => push_count(out, len),
        // Every value takes a byte, so that a count can be checked against the bytes left.
        Group::Newtype | Group::Struct(_) | Group::Array(_) if group.count() == 0 => out.push(0),
        Group::Newtype | Group::Struct(_) | Group::Array(_) => {}
    }
    for index in 0..group.count() {
        if let Group::Map(_) = group
            && let Some(key) = walk::key(value, index)
        {
            push_value(out, key, dialect, levels)?;
        }
        push_value(out, walk::child(value, index), dialect, levels)?;
    }
    Ok(())
}

#[inline]
fn push_leaf<D: Dialect>(out: &mut Vec<u8>, leaf: Leaf<'_>, dialect: &D) -> Result<(), String> {
    match leaf {
        Leaf::Number(number, ty) if D::IS_EXACT => Numeral::of(ty).push(out, number),
        Leaf::Number(number, ty) => Numeral::of(ty).push(out, one_nan(number)),
        Leaf::Bool(flag) => out.push(flag.into()),
        Leaf::Char(character) => push_index(out, character as usize),
        Leaf::Text(text) => push_text(out, text),
        Leaf::Entity(entity) => dialect.push_reference(out, entity),
        Leaf::Foreign(foreign) => push_text(out, &dialect.foreign_text(foreign)?),
    }
    Ok(())
}

/// What a format decides for itself when it reads. `None` means that the bytes are not valid.
pub(super) trait Targets {
    /// `info` is the type of the place that gets the reference.
    fn read_reference(&self, input: &mut Input<'_>, info: &TypeInfo) -> Option<Entity>;

    /// As [`Opaque::read_ron`].
    fn read_foreign(&self, place: &mut dyn Opaque, text: &str, room: u64) -> Option<u64>;
}

pub(super) struct ValueDecoder<T> {
    pub(super) targets: T,
    pub(super) budget: Budget,
}

impl<T: Targets> ValueDecoder<T> {
    /// `count` values, which must be all of `input`. The caller has paid for their own bytes.
    pub(super) fn values(
        &mut self,
        ty: &'static ComponentType,
        count: usize,
        mut input: Input<'_>,
    ) -> Option<Values> {
        if has_native_numbers(ty)
            && !ty.can_refer_to_entities()
            && let Some(values) = Values::unpacked(ty, count, input.0)
        {
            return Some(values);
        }
        let mut values = Values::with_capacity(ty, count);
        for _ in 0..count {
            if let Some(value) = values.push_zeroed().reflect_mut() {
                self.value(value, &mut input, DEEPEST_RECURSION)?;
            }
        }
        if input.0.is_empty() { Some(values) } else { None }
    }

    /// Reads onto a zero.
    pub(super) fn value(
        &mut self,
        value: &mut dyn Reflect,
        input: &mut Input<'_>,
        levels: usize,
    ) -> Option<()> {
        let info = value.info();
        if let Some(place) = value.leaf_mut() {
            return self.leaf(place, info, input);
        }
        let levels = levels.checked_sub(1)?;
        let form = match Group::of(value)? {
            Group::Variant(..) => input.index().filter(|&index| index < info.variants().len())?,
            Group::List(_) => {
                let len = input.count()?;
                self.budget.spend_on_children(info, len)?;
                len
            }
            Group::Map(_) => return self.entries(value, input, levels),
            Group::Opt(_) => input.flag()?.into(),
            group @ (Group::Newtype | Group::Struct(_) | Group::Array(_)) => {
                input.bytes((group.count() == 0).into())?;
                0
            }
        };
        value.set_form(form);
        for index in 0..Group::of(value)?.count() {
            self.value(walk::child_mut(value, index), input, levels)?;
        }
        Some(())
    }

    fn entries(
        &mut self,
        value: &mut dyn Reflect,
        input: &mut Input<'_>,
        levels: usize,
    ) -> Option<()> {
        let len = input.count()?;
        self.budget.spend_on_children(value.info(), len)?;
        let map = value.keyed_mut()?;
        for _ in 0..len {
            let mut key = None;
            let (_, place) = map.add(&mut |place| key = self.value(place, input, levels))?;
            key?;
            self.value(place, input, levels)?;
        }
        Some(())
    }

    fn leaf(&mut self, place: LeafMut<'_>, info: &TypeInfo, input: &mut Input<'_>) -> Option<()> {
        match place {
            LeafMut::Number(place) => {
                let number = Numeral::of(place.number_type()).read(input)?;
                if !place.set(number) {
                    return None;
                }
            }
            LeafMut::Bool(place) => *place = input.flag()?,
            LeafMut::Char(place) => *place = input.character()?,
            LeafMut::Text(place) => *place = self.text(input)?.into(),
            LeafMut::Foreign(place) => {
                let bytes = self.targets.read_foreign(place, input.text()?, self.budget.room())?;
                self.budget.spend(bytes)?;
            }
            LeafMut::Entity(place) => *place = self.targets.read_reference(input, info)?,
        }
        Some(())
    }

    pub(super) fn text<'a>(&mut self, input: &mut Input<'a>) -> Option<&'a str> {
        let text = input.text()?;
        self.budget.spend(text.len() as u64)?;
        Some(text)
    }
}
