//! What a query touches, and whether two queries can collide.

use std::any::{TypeId, type_name};

use super::term::Term;

#[derive(Clone, Copy)]
#[doc(hidden)]
pub struct TypeKey {
    pub id: TypeId,
    pub name: &'static str,
}

impl TypeKey {
    #[inline]
    pub fn of<T: 'static>() -> Self {
        Self { id: TypeId::of::<T>(), name: type_name::<T>() }
    }
}

/// What a term does with a type.
#[derive(Clone, Copy, PartialEq, Eq)]
#[doc(hidden)]
pub enum Use {
    Read,
    Write,
    /// Every matching entity has it.
    With,
    /// No matching entity has it.
    Without,
    /// Every matching entity is of this kind.
    OfKind,
    /// It looks for where the type was added.
    Added,
}

impl Use {
    #[inline]
    pub fn is_borrow(self) -> bool {
        matches!(self, Self::Read | Self::Write)
    }

    #[inline]
    fn clashes_with(self, other: Self) -> bool {
        self.is_borrow() && other.is_borrow() && (self == Self::Write || other == Self::Write)
    }
}

/// A type that `D` writes in one term and borrows in another. This folds to a constant.
#[inline]
pub fn aliased<D: Term>() -> Option<&'static str> {
    let mut found = None;
    D::declare(&mut |first, key| {
        if first == Use::Write {
            let mut borrows = 0;
            D::declare(&mut |second, other| {
                borrows += u32::from(second.is_borrow() && key.id == other.id)
            });
            if borrows > 1 {
                found = Some(key.name);
            }
        }
    });
    found
}

#[cold]
pub fn refuse_alias(query: &str, name: &str) -> ! {
    panic!("the query `{query}` writes `{name}` and borrows it again; name it once")
}

pub struct Footprint {
    uses: Vec<(Use, TypeKey)>,
    sees_disabled: bool,
}

impl Footprint {
    /// The footprint of a query, or the name of a type that its own terms alias.
    pub fn of<D: Term, F: Term>() -> Result<Self, &'static str> {
        let mut uses = Vec::new();
        <(D, F)>::declare(&mut |how, key| uses.push((how, key)));
        aliased::<D>().map_or(Ok(Self { uses, sees_disabled: F::SEES_DISABLED }), Err)
    }

    /// Each type that it borrows, and whether it writes it.
    pub fn borrows(&self) -> impl Iterator<Item = (TypeId, bool)> {
        let borrows = self.uses.iter().filter(|(how, _)| how.is_borrow());
        borrows.map(|&(how, key)| (key.id, how == Use::Write))
    }

    /// The types whose additions it looks for.
    pub fn additions(&self) -> impl Iterator<Item = TypeId> {
        self.uses.iter().filter(|(how, _)| *how == Use::Added).map(|(_, key)| key.id)
    }

    /// The name of a type that one writes and the other borrows, on an entity that both may match.
    /// Ticks never keep two queries apart: a loop borrows the rows that are not recent, too.
    pub fn clash(&self, other: &Self) -> Option<&'static str> {
        let pairs = || self.uses.iter().flat_map(|a| other.uses.iter().map(move |b| (*a, *b)));
        let is_disjoint = !self.sees_disabled
            && !other.sees_disabled
            && pairs().any(|((first, a), (second, b))| match (first, second) {
                (Use::With, Use::Without) | (Use::Without, Use::With) => a.id == b.id,
                (Use::OfKind, Use::OfKind) => a.id != b.id,
                _ => false,
            });
        if is_disjoint {
            return None;
        }
        let clash =
            pairs().find(|((first, a), (second, b))| a.id == b.id && first.clashes_with(*second));
        clash.map(|((_, key), _)| key.name)
    }
}
