//! What all values of a type have in common, so that a walk of one need not ask it at each step.

use vixen_ecs::__dynamic::Shape;
use vixen_ecs::TypeInfo;

use super::scale::Scale;

pub(super) enum Outline {
    Leaf(Scale),
    /// An enum none of whose variants has a field, and how many variants those are.
    Choice(usize),
    /// The fields that are sent, each with its index.
    Fields(Vec<(usize, Outline)>),
    Array(Box<Outline>, usize),
    /// Each value has its own form.
    Varying(Scale),
}

impl Outline {
    pub(super) fn of(info: &TypeInfo, scale: Scale) -> Self {
        match info.shape {
            Shape::Leaf(_) => Self::Leaf(scale),
            Shape::Enum(variants) if variants.iter().all(|variant| variant.fields().is_empty()) => {
                Self::Choice(variants.len())
            }
            Shape::Newtype(_) | Shape::Struct(_) => {
                let sent = info.fields().iter().enumerate().filter(|(_, field)| !field.is_private);
                let outlines = sent.map(|(index, field)| {
                    (index, Self::of(field.type_info(), scale.within(field)))
                });
                Self::Fields(outlines.collect())
            }
            Shape::Array(element, length) => Self::Array(Self::of(element(), scale).into(), length),
            Shape::Enum(_) | Shape::List(_) | Shape::Opt(_) | Shape::Map(..) => {
                Self::Varying(scale)
            }
        }
    }
}
