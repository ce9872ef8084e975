//! How a written value is read, when it is put onto a component.

use std::any::Any;
use std::fmt::Display;

use vixen_ecs::__dynamic::walk::{self, Group, Reader, Trail, child_mut};
use vixen_ecs::__dynamic::{Attachment, LeafMut, Number, NumberMut, NumberType};
use vixen_ecs::{ErrorKind, Reflect, SceneRoot, TypeInfo};

use super::foreign;
use super::references;
use super::spelling::{self, Items, Opened, Refuse};
use crate::contents::{Budget, Ids, path_of};
use crate::diagnostic::Report;
use crate::syntax::Node;
use crate::syntax::number::{self, BadNumber};

pub(super) const FLAG: &str = "`true` or `false`";

pub(super) struct NodeReader<'a> {
    pub(super) attachment: Attachment,
    /// Those that an edge's target stands for.
    pub(super) ids: &'a Ids,
    pub(super) report: &'a mut Report,
    pub(super) budget: &'a mut Budget,
}

impl<'t> Reader<'t> for NodeReader<'_> {
    type Written = Node<'t>;
    type Items = Items<'t>;

    const STARTS_FROM_ZERO: bool = true;

    fn open(
        &mut self,
        target: &mut dyn Reflect,
        node: Node<'t>,
        trail: &Trail,
    ) -> Option<(usize, Items<'t>)> {
        let Self { attachment, ids, report, budget } = &mut *self;
        let info = target.info();
        let refuse: Refuse<'_> =
            &mut |why| report.error(node, path_of(*attachment, ids, trail), why);
        if let Some(place) = target.leaf_mut() {
            read_leaf(place, info, node, budget, refuse);
            return None;
        }
        match spelling::open(info, node, refuse)? {
            Opened::Items(form, inside) => {
                budget.spend_on_children(info, form)?;
                return Some((form, inside.items()));
            }
            Opened::Bytes(bytes) => {
                budget.spend_on_children(info, bytes.len())?;
                target.set_form(bytes.len());
                for (index, byte) in bytes.into_iter().enumerate() {
                    *(child_mut(target, index) as &mut dyn Any).downcast_mut()? = byte;
                }
            }
            Opened::Flat(rows) => {
                for (index, item) in node.children().enumerate() {
                    let trail = trail.then(Group::of(target)?.label(index / rows));
                    let number = child_mut(child_mut(target, index / rows), index % rows);
                    walk::assign(self, number, item, &trail);
                }
            }
        }
        None
    }

    fn refuse(&mut self, at: Node<'t>, trail: &Trail, _: ErrorKind, message: &dyn Display) {
        self.report.error(at, path_of(self.attachment, self.ids, trail), message);
    }
}

/// Writes `node` onto a zero that has no references, such as a key. It fails with the first cause.
pub(crate) fn read_alone(place: &mut dyn Reflect, node: Node<'_>) -> Result<(), String> {
    let mut report = Report::default();
    let mut budget = Budget::of(u64::MAX);
    let attachment = Attachment::of::<SceneRoot>();
    walk::assign(
        &mut NodeReader { attachment, ids: &[], report: &mut report, budget: &mut budget },
        place,
        node,
        &Trail::START,
    );
    report.first_error().map_or(Ok(()), |error| Err(error.message.to_string()))
}

#[inline]
fn read_leaf(place: LeafMut, info: &TypeInfo, node: Node, budget: &mut Budget, refuse: Refuse) {
    match place {
        LeafMut::Number(place) => read_number(place, info, node, refuse),
        LeafMut::Bool(place) if let Some(flag) = node.flag() => *place = flag,
        LeafMut::Char(place) if let Some(character) = node.character() => *place = character,
        LeafMut::Entity(place) if let Some(entity) = references::read(node) => *place = entity,
        LeafMut::Text(place) if let Some(text) = node.text() => {
            if budget.spend(text.len() as u64).is_some() {
                *place = text.into_owned().into();
            }
        }
        LeafMut::Foreign(place) => match foreign::read(place, node, budget.room()) {
            Ok(bytes) => _ = budget.spend(bytes),
            Err(why) => refuse(&why),
        },
        LeafMut::Bool(_) => refuse(&node.unexpected(FLAG)),
        LeafMut::Char(_) => refuse(&node.unexpected("a character in single quotes")),
        LeafMut::Entity(_) => refuse(&node.unexpected(references::WANTED)),
        LeafMut::Text(_) => refuse(&node.unexpected("a text in double quotes")),
    }
}

#[inline]
fn read_number(place: NumberMut<'_>, info: &TypeInfo, node: Node<'_>, refuse: Refuse<'_>) {
    let ty = place.number_type();
    let number = match ty {
        _ if node.form.is_group() => Err(BadNumber::NotANumber),
        NumberType::F32 => number::float(node.source()).map(Number::F32),
        NumberType::F64 => number::float(node.source()).map(Number::F64),
        _ => number::integer(node.source()).and_then(|(is_negative, magnitude)| {
            let negative = 0_i128.checked_sub_unsigned(magnitude).ok_or(BadNumber::OutOfRange);
            if is_negative { negative.map(Number::Signed) } else { Ok(Number::Unsigned(magnitude)) }
        }),
    };
    match number.map(|number| place.set(number)) {
        Ok(true) => {}
        Ok(false) | Err(BadNumber::OutOfRange) => {
            refuse(&format_args!(
                "{node} is out of range for `{info}`, which holds {}",
                info.range()
            ));
        }
        Err(BadNumber::NotWhole) => {
            refuse(&format_args!("{node} is not a whole number, which `{info}` needs"))
        }
        Err(BadNumber::NotANumber) => {
            refuse(&node.unexpected(format_args!("a number for `{info}`")))
        }
    }
}
