//! Which changes to a value's words leave them valid, as far as that can be told without reading them.

use vixen_ecs::__dynamic::{LeafType, Shape};
use vixen_ecs::TypeInfo;

use super::image::are_alike;

/// Keeps the list short for a type with a large array.
const MOST_BOUNDS: usize = 256;

/// For each of a type's first words, as far as their places are fixed, the greatest that is valid.
/// It is `None` for a word that takes more than that check.
pub(super) struct Bounds(Vec<Option<u64>>);

impl Bounds {
    pub(super) fn of(info: &TypeInfo) -> Self {
        let mut bounds = Self(Vec::new());
        _ = bounds.add(info);
        bounds
    }

    /// `None` once it meets a piece whose words are not always as many.
    fn add(&mut self, info: &TypeInfo) -> Option<()> {
        let greatest = match info.shape {
            Shape::Leaf(LeafType::Number(_)) if info.size <= size_of::<u64>() => Some(u64::MAX),
            Shape::Leaf(LeafType::Bool) => Some(1),
            Shape::Leaf(LeafType::Char | LeafType::Entity(_)) => None,
            Shape::Enum(variants) if variants.iter().all(|variant| variant.fields().is_empty()) => {
                (variants.len() as u64).checked_sub(1)
            }
            Shape::Array(element, length) => {
                return (0..length).try_for_each(|_| self.add(element()));
            }
            Shape::Newtype(_) | Shape::Struct(_) => {
                let mut sent = info.fields().iter().filter(|field| !field.is_private);
                return sent.try_for_each(|field| self.add(field.type_info()));
            }
            _ => return None,
        };
        self.0.push(greatest);
        if self.0.len() < MOST_BOUNDS { Some(()) } else { None }
    }

    /// Whether `new` is valid if `old` is, and has the same references and the same size.
    #[inline]
    pub(super) fn allow(&self, old: &[u64], new: &[u64]) -> bool {
        let is_allowed = |((old, new), greatest): ((&u64, &u64), &Option<u64>)| {
            old == new || greatest.is_some_and(|greatest| *new <= greatest)
        };
        let fixed = self.0.len().min(old.len());
        old.iter().zip(new).zip(&self.0).all(is_allowed) && are_alike(&old[fixed..], &new[fixed..])
    }
}
