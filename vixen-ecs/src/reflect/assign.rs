//! Writing a value onto another: the one way, for files and for [`Value`](super::Value).
//!
//! What is written is whole. Whatever it omits becomes zero, and only skipped fields stay.

#![doc(hidden)]

use std::fmt::{self, Display};

use super::look::{Group, Label, Trail, child_mut};
use super::{Reflect, Shape, TypeInfo};
use crate::error::ErrorKind;
use crate::suggest::{advice, shortened};

/// Knows one way of spelling values.
pub trait Reader<'w> {
    type Written: Copy;
    type Items: Iterator<Item = Item<'w, Self::Written>>;

    /// Whether every target starts as zero, so that what is omitted needs no writing.
    const STARTS_FROM_ZERO: bool;

    /// Gives the [form](super::Access::form) that `written` asks of `target`, and its children.
    /// For a map those are its keys and values in turn. `None` if it has written the whole value, as it does a leaf, or has refused it.
    fn open(
        &mut self,
        target: &mut dyn Reflect,
        written: Self::Written,
        trail: &Trail,
    ) -> Option<(usize, Self::Items)>;

    /// Hears of a mistake. Printing `message` is slow, since that looks for advice.
    fn refuse(&mut self, at: Self::Written, trail: &Trail, kind: ErrorKind, message: &dyn Display);
}

/// A written child.
pub struct Item<'w, W> {
    /// Its name and where that stands, unless it goes by position.
    pub key: Option<(&'w str, W)>,
    pub value: W,
}

/// Writes `written` onto `target`. It goes on after a mistake, so that one run finds them all.
pub fn assign<'w, R: Reader<'w>>(
    reader: &mut R,
    target: &mut dyn Reflect,
    written: R::Written,
    trail: &Trail,
) {
    let Some((form, mut items)) = reader.open(target, written, trail) else { return };
    if let Shape::Map(..) = target.info().shape {
        return assign_entries(reader, target, items, trail);
    }
    target.set_form(form);
    let info = target.info();
    let group = Group::of(target).expect("only a group has children");
    let mut given = Given::default();
    while let Some(Item { key, value }) = items.next() {
        let index = match key {
            Some(key) => given.name(reader, key, info, group, trail),
            None if given.leading < group.count() => Some(given.next()),
            None => {
                let most = group.count();
                let found = group.count() + 1 + items.by_ref().count();
                let message = format!("too many elements: expected at most {most}, found {found}");
                reader.refuse(value, trail, ErrorKind::WrongValue, &message);
                None
            }
        };
        if let Some(index) = index {
            assign(reader, child_mut(target, index), value, &trail.then(group.label(index)));
        }
    }
    if !R::STARTS_FROM_ZERO {
        for index in (0..group.count()).filter(|&index| !given.contains(index)) {
            child_mut(target, index).set_zero();
        }
    }
}

fn assign_entries<'w, R: Reader<'w>>(
    reader: &mut R,
    target: &mut dyn Reflect,
    mut items: R::Items,
    trail: &Trail,
) {
    target.set_zero();
    let map = target.keyed_mut().expect("it is a map");
    while let Some((key, value)) = items.next().zip(items.next()) {
        match map.add(&mut |place| assign(reader, place, key.value, trail)) {
            Some((key, place)) => assign(reader, place, value.value, &trail.then(Label::Key(key))),
            None => reader.refuse(
                key.value,
                trail,
                ErrorKind::WrongValue,
                &"a key is given twice; remove one",
            ),
        }
    }
}

/// The message for a variant that the enum does not have.
pub fn no_such_variant(info: &TypeInfo, name: &str) -> impl Display {
    fmt::from_fn(move |f| {
        let advice = advice(name, info.variants().iter().map(|variant| variant.name));
        write!(f, "`{info}` has no variant `{}`; {advice}", shortened(name))
    })
}

/// The children that have been written. It allocates only for those that come out of order.
#[derive(Default)]
struct Given {
    leading: usize,
    others: Vec<usize>,
}

impl Given {
    fn contains(&self, index: usize) -> bool {
        index < self.leading || self.others.contains(&index)
    }

    fn next(&mut self) -> usize {
        self.leading += 1;
        self.leading - 1
    }

    /// The field that a key names, unless there is none, it is retired or it was named before.
    fn name<'w, R: Reader<'w>>(
        &mut self,
        reader: &mut R,
        (name, key): (&str, R::Written),
        info: &TypeInfo,
        group: Group,
        trail: &Trail,
    ) -> Option<usize> {
        let fields = group.fields().expect("only fields go by name");
        let found = fields.position(name);
        if let Some(index) = found.filter(|&index| !self.contains(index)) {
            if index == self.leading {
                return Some(self.next());
            }
            self.others.push(index);
            return found;
        }
        if fields.retired.contains(&name) {
            return None;
        }
        let name = shortened(name);
        let message = fmt::from_fn(|f| match found.map(|index| fields.list[index].name) {
            Some(name) => write!(f, "the field `{name}` is given twice; remove one"),
            None => write!(
                f,
                "`{}` has no field `{name}`; {}",
                group.owner(info),
                advice(&name, fields.names())
            ),
        });
        let kind = if found.is_some() { ErrorKind::WrongValue } else { ErrorKind::UnknownName };
        reader.refuse(key, &trail.then(Label::Field(&name)), kind, &message);
        None
    }
}
