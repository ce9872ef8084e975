//! How values measure against the reader's limits.

use vixen_ecs::__private::{BatchColumn, Leaf, Shape, Style, walk};
use vixen_ecs::Reflect;

use crate::contents::reflected;

/// The widest that a number, a `char` or a new id is written.
const WIDEST_LEAF: u64 = 42;
/// `\u{7f}` for one byte.
const WIDEST_ESCAPE: u64 = 6;

#[derive(Clone, Copy, Default)]
pub(crate) struct Weight {
    /// In memory, with what lists and texts hold.
    pub(crate) bytes: u64,
    /// An upper bound on its length as text, apart from the ids that it mentions.
    pub(crate) text: u64,
    pub(crate) references: u64,
    /// How deeply its brackets nest as text.
    pub(crate) depth: usize,
}

impl Weight {
    pub(crate) fn add(&mut self, other: Self, times: u64) {
        self.bytes += other.bytes * times;
        self.text += other.text * times;
        self.references += other.references * times;
        self.depth = self.depth.max(other.depth);
    }

    /// The weight of a value, without its own bytes.
    pub(crate) fn within(value: &dyn Reflect) -> Self {
        let (info, mut weight) = (value.info(), Self { text: WIDEST_LEAF, ..Self::default() });
        match value.leaf() {
            Some(Leaf::Text(text)) => {
                weight.bytes = text.len() as u64;
                weight.text += weight.bytes * WIDEST_ESCAPE;
            }
            Some(Leaf::Entity(_)) => weight.references = 1,
            Some(_) => {}
            None => {
                walk::children(value).for_each(|child| weight.add(Self::within(child), 1));
                let fields = info.shape.fields(value.form());
                let names = fields.iter().flat_map(|fields| fields.names());
                let variant = info.variants().get(value.form()).map(|variant| variant.name());
                weight.text += names.chain(variant).map(|name| name.len() as u64).sum::<u64>();
                weight.depth += usize::from(match info.shape {
                    Shape::Struct(fields) => fields.style != Style::Newtype,
                    Shape::Enum(_) | Shape::Opt(_) => value.child(0).is_some(),
                    _ => true,
                });
                if let Shape::List(element) = info.shape {
                    weight.bytes += (value.form() * element().size) as u64;
                }
            }
        }
        weight
    }

    pub(crate) fn of_column(column: &BatchColumn) -> Self {
        let (ty, count) = (column.ty(), column.owners.len());
        let mut weight = Self { bytes: (ty.size() * count) as u64, ..Self::default() };
        let Some(info) = ty.info else { return weight };
        let varies = |info: &vixen_ecs::TypeInfo| {
            matches!(info.shape, Shape::Text | Shape::Enum(_) | Shape::List(_) | Shape::Opt(_))
        };
        if walk::can_contain(info, varies) {
            (0..count).for_each(|row| weight.add(Self::within(reflected(column, row)), 1));
        } else if count > 0 {
            weight.add(Self::within(reflected(column, 0)), count as u64);
        }
        // An isotope's values stand inside a map.
        weight.depth += usize::from(ty.key_shape().is_some());
        weight
    }
}
