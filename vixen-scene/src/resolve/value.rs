//! How a written value is read, when it is put onto a component.

use vixen_ecs::__private::walk::{self, Group, Reader, Trail};
use vixen_ecs::__private::{Attachment, LeafMut, Number, NumberMut, NumberType};
use vixen_ecs::{Entity, ErrorKind, Reflect, TypeInfo};

use super::references::mention;
use super::spelling::{self, Items, Misfit, Opened};
use crate::contents::{path_of, reference};
use crate::diagnostic::Report;
use crate::syntax::Node;
use crate::syntax::number::{self, BadNumber};

/// The bytes that the components take so far, and the most that may be allocated.
pub(super) struct Budget {
    pub(super) spent: u64,
    pub(super) allowed: u64,
}

impl Budget {
    /// Counts `bytes`, and says whether they may be allocated.
    pub(super) fn spend(&mut self, bytes: usize) -> bool {
        self.spent = self.spent.saturating_add(bytes as u64);
        self.spent <= self.allowed
    }
}

pub(super) struct ValueReader<'a> {
    pub(super) attachment: Attachment,
    pub(super) report: &'a mut Report,
    pub(super) budget: &'a mut Budget,
}

impl<'t> Reader<'t> for ValueReader<'_> {
    type Written = Node<'t>;
    type Items = Items<'t>;

    const STARTS_FROM_ZERO: bool = true;

    fn open(
        &mut self,
        target: &mut dyn Reflect,
        node: Node<'t>,
        trail: &Trail,
    ) -> Option<(usize, Items<'t>)> {
        let info = target.info();
        let opened = match target.leaf_mut() {
            Some(place) => self.leaf(place, node).map(|()| None),
            None => spelling::open(info, node).map(Some),
        };
        match opened {
            Ok(None) => {}
            Ok(Some(Opened::Items(form, inside))) => {
                return self.afford(target, form).map(|()| (form, inside.items()));
            }
            Ok(Some(Opened::Bytes(bytes))) => self.bytes(target, &bytes)?,
            Ok(Some(Opened::Flat(rows))) => {
                let matrix = Group::of(target)?;
                for (index, item) in node.children().enumerate() {
                    let (axis, trail) = (
                        walk::child_mut(target, index / rows),
                        trail.then(matrix.label(index / rows)),
                    );
                    walk::assign(self, walk::child_mut(axis, index % rows), item, &trail);
                }
            }
            Err(misfit) => {
                self.refuse(node, trail, ErrorKind::WrongValue, || misfit.describe(info, node))
            }
        }
        None
    }

    fn refuse(
        &mut self,
        at: Node<'t>,
        trail: &Trail,
        _: ErrorKind,
        describe: impl FnOnce() -> String,
    ) {
        self.report.error(at.span(), path_of(self.attachment, trail), describe);
    }
}

impl ValueReader<'_> {
    /// `None` if `target` is a list, and so many elements do not fit the budget.
    fn afford(&mut self, target: &dyn Reflect, form: usize) -> Option<()> {
        let size = |info: &TypeInfo| info.size.saturating_mul(form);
        match Group::of(target)? {
            Group::List(_) => self.budget.spend(size(target.info().element()?)).then_some(()),
            Group::Newtype
            | Group::Struct(_)
            | Group::Variant(..)
            | Group::Array(_)
            | Group::Opt(_) => Some(()),
        }
    }

    fn bytes(&mut self, target: &mut dyn Reflect, bytes: &[u8]) -> Option<()> {
        self.afford(target, bytes.len())?;
        target.set_form(bytes.len());
        for (index, &byte) in bytes.iter().enumerate() {
            if let Some(LeafMut::Number(NumberMut::U8(place))) =
                walk::child_mut(target, index).leaf_mut()
            {
                *place = byte;
            }
        }
        Some(())
    }

    #[inline]
    fn leaf(&mut self, place: LeafMut<'_>, node: Node<'_>) -> Result<(), Misfit> {
        match place {
            LeafMut::Bool(place) => {
                *place = node.flag().ok_or(Misfit::Wanted("`true` or `false`"))?
            }
            LeafMut::Char(place) => {
                *place = node.character().ok_or(Misfit::Wanted("a character in single quotes"))?
            }
            LeafMut::Entity(place) => {
                *place = mention(node).map_err(Misfit::Wanted)?.map_or(Entity::NONE, reference)
            }
            LeafMut::Text(place) => {
                let text = node.text().ok_or(Misfit::Wanted("a text in double quotes"))?;
                if self.budget.spend(text.len()) {
                    *place = text.into_owned().into();
                }
            }
            LeafMut::Number(place) => {
                let ty = place.number_type();
                let number = if node.form.is_group() {
                    Err(BadNumber::NotANumber)
                } else {
                    parse(node.source(), ty)
                };
                if !place.set(number.map_err(|bad| Misfit::Number(bad, ty))?) {
                    return Err(Misfit::Number(BadNumber::OutOfRange, ty));
                }
            }
        }
        Ok(())
    }
}

#[inline]
fn parse(token: &str, ty: NumberType) -> Result<Number, BadNumber> {
    match ty {
        NumberType::F32 => number::float(token).map(Number::F32),
        NumberType::F64 => number::float(token).map(Number::F64),
        _ => match number::integer(token)? {
            (false, magnitude) => Ok(Number::Unsigned(magnitude)),
            (true, magnitude) => 0_i128
                .checked_sub_unsigned(magnitude)
                .map(Number::Signed)
                .ok_or(BadNumber::OutOfRange),
        },
    }
}
