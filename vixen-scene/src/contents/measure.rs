//! How values measure against the limits.

use vixen_ecs::__private::walk::{self, Group, Look};
use vixen_ecs::__private::{BatchColumn, Leaf, LeafType, Shape};
use vixen_ecs::{Reflect, TypeInfo};

use super::{ByEntity, Contents, Order, file_name, reflected};
use crate::diagnostic::{Diagnostic, Limits};
use crate::document::Comments;
use crate::syntax::pieces;

/// The widest that a number or a `char` is written.
const WIDEST_LEAF: u64 = 42;
/// `\u{7f}` for one byte.
const WIDEST_ESCAPE: u64 = 6;
/// More than the keys, brackets and indentation around an entity or a component.
const WIDEST_FRAME: u64 = 200;

#[derive(Clone, Copy, Default)]
pub(crate) struct Measure {
    /// In memory, with what lists and texts hold.
    bytes: u64,
    /// An upper bound on its length as text, apart from the ids that it mentions.
    text: u64,
    references: u64,
    /// How deeply its brackets nest as text.
    pub(crate) depth: usize,
}

impl Measure {
    fn add(&mut self, other: Self, times: u64) {
        self.bytes += other.bytes * times;
        self.text += other.text * times;
        self.references += other.references * times;
        self.depth = self.depth.max(other.depth);
    }

    /// The measure of a value, without its own bytes.
    pub(crate) fn within(value: &dyn Reflect) -> Self {
        let mut measure = Self { text: WIDEST_LEAF, ..Self::default() };
        match walk::look(value) {
            Look::Leaf(Leaf::Bool(_) | Leaf::Char(_) | Leaf::Number(..)) => {}
            Look::Leaf(Leaf::Entity(_)) => measure.references = 1,
            Look::Leaf(Leaf::Text(text)) => {
                measure.bytes = text.len() as u64;
                measure.text += measure.bytes * WIDEST_ESCAPE;
            }
            Look::Leaf(Leaf::Foreign(foreign)) => {
                let text = foreign.text();
                (measure.bytes, measure.depth) = (text.len() as u64, pieces::depth(&text));
                measure.text += measure.bytes;
            }
            Look::Group(group) => {
                if let Group::Map(len) = group {
                    (0..len)
                        .filter_map(|it| walk::key(value, it))
                        .for_each(|key| measure.add(Self::within(key), 1));
                }
                walk::children(value).for_each(|child| measure.add(Self::within(child), 1));
                let [name, opening, _] = group.notation().frame(group.count());
                measure.text += group.names().chain([name]).map(str::len).sum::<usize>() as u64;
                measure.depth += opening.len();
                measure.bytes += (group.count() * bytes_for_each(value.info())) as u64;
            }
        }
        measure
    }

    pub(crate) fn of_column(column: &BatchColumn) -> Self {
        let (ty, count) = (column.ty(), column.owners.len());
        let mut measure = Self { bytes: (ty.size() * count) as u64, ..Self::default() };
        let Some(info) = ty.info else { return measure };
        if walk::can_contain(info, varies) {
            (0..count).for_each(|row| measure.add(Self::within(reflected(column, row)), 1));
        } else if count > 0 {
            measure.add(Self::within(reflected(column, 0)), count as u64);
        }
        // Values with keys stand inside a map.
        measure.depth += usize::from(ty.is_keyed());
        measure.references += ty.relation().map_or(0, |_| count as u64);
        measure
    }
}

/// What each child of a value takes outside the value itself.
pub(crate) fn bytes_for_each(info: &TypeInfo) -> usize {
    match info.shape {
        Shape::List(element) => element().size,
        Shape::Map(key, value) => key().size + value().size,
        Shape::Leaf(_)
        | Shape::Newtype(_)
        | Shape::Struct(_)
        | Shape::Enum(_)
        | Shape::Array(..)
        | Shape::Opt(_) => 0,
    }
}

/// Whether two values of the type can measure differently, apart from what their children do.
fn varies(info: &TypeInfo) -> bool {
    match info.shape {
        Shape::Leaf(LeafType::Text | LeafType::Foreign(_))
        | Shape::Enum(_)
        | Shape::List(_)
        | Shape::Opt(_)
        | Shape::Map(..) => true,
        Shape::Leaf(
            LeafType::Bool | LeafType::Char | LeafType::Number(_) | LeafType::Entity(_),
        ) => false,
        Shape::Newtype(_) | Shape::Struct(_) | Shape::Array(..) => false,
    }
}

/// What a scene takes once its prefabs are expanded.
#[derive(Clone, Copy, Default)]
pub(crate) struct Size {
    pub(crate) entities: u64,
    /// With its ids, and what says whose each value is, since a tag takes nothing else.
    pub(crate) bytes: u64,
    /// How many files deep its prefabs go.
    pub(crate) levels: usize,
}

impl Size {
    pub(crate) fn of(contents: &Contents) -> Self {
        let columns = contents.batch.columns.iter();
        let values =
            columns.map(|it| Measure::of_column(it).bytes + size_of_val(&*it.owners) as u64);
        let ids = contents.ids.iter().flatten().map(|id| id.len());
        let texts = ids.chain(contents.unknowns().map(|(_, unknown)| unknown.text.len()));
        let bytes = values.sum::<u64>() + texts.sum::<usize>() as u64;
        Self { entities: contents.len() as u64, bytes, levels: 0 }
    }
}

impl Contents {
    /// Refuses what a reader with these limits would refuse as text.
    pub(crate) fn check_limits(&self, limits: Limits) -> Result<(), Diagnostic> {
        let mut total =
            Measure { text: self.order.as_ref().map_or(0, Order::widest), ..Measure::default() };
        for column in self.all_columns() {
            let (measure, name) =
                (Measure::of_column(column), file_name(column.ty()).unwrap_or(""));
            if measure.depth > limits.depth {
                return Err(limits.too_deep().within(None, name));
            }
            total.add(measure, 1);
            total.text += (WIDEST_FRAME + 2 * name.len() as u64) * column.owners.len() as u64;
        }
        if total.bytes > limits.decoded_size {
            return Err(limits.too_large_decoded());
        }
        let widest_id = self.ids.iter().flatten().map(|id| id.len() as u64 * WIDEST_ESCAPE).max();
        let kept = self
            .unknowns()
            .chain(self.resources().unknowns())
            .map(|(_, it)| WIDEST_FRAME + (it.text.len() + 2 * it.name.len()) as u64);
        let entities = self.len() as u64;
        let bound = widest_id
            .unwrap_or(0)
            .saturating_mul(total.references + 2 * entities)
            .saturating_add(total.text + (entities + 1) * WIDEST_FRAME + kept.sum::<u64>());
        // Printing the text only to measure it is kept for a scene that may be too long.
        let print = || ByEntity::new(self).to_text(&Comments::NONE, 0, limits.file_size);
        if bound <= limits.file_size || print().is_some() { Ok(()) } else { Err(limits.too_long()) }
    }
}
