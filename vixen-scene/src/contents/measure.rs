//! How values measure against the limits.

use vixen_ecs::__dynamic::walk::{self, Group, Look};
use vixen_ecs::__dynamic::{BatchColumn, Leaf, LeafType, NumberType, Shape};
use vixen_ecs::{Reflect, TypeInfo};

use super::{Contents, file_name, reflected};
use crate::diagnostic::{Diagnostic, Limits};
use crate::syntax::pieces;

/// `\u{7f}` for one byte.
pub(super) const WIDEST_ESCAPE: u64 = 6;

/// The widest that a number of this type is written.
fn widest(number: NumberType) -> u64 {
    use NumberType::*;
    match number {
        U8 | I8 => 4,
        U16 | I16 => 6,
        U32 | I32 => 11,
        F32 => 16,
        U64 | I64 | Usize | Isize => 20,
        F64 => 24,
        U128 | I128 => 40,
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Measure {
    /// In memory, with what lists and texts hold.
    bytes: u64,
    /// An upper bound on its length as text, apart from the ids that it mentions.
    pub(super) text: u64,
    pub(super) references: u64,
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
        let mut measure = Self::default();
        match walk::look(value) {
            Look::Leaf(Leaf::Bool(_)) => measure.text = "false".len() as u64,
            Look::Leaf(Leaf::Char(_)) => measure.text = r"'\u{10ffff}'".len() as u64,
            Look::Leaf(Leaf::Number(_, ty)) => measure.text = widest(ty),
            Look::Leaf(Leaf::Entity(_)) => {
                measure.text = "None".len() as u64;
                measure.references = 1;
            }
            Look::Leaf(Leaf::Text(text)) => {
                measure.bytes = text.len() as u64;
                measure.text = 2 + measure.bytes * WIDEST_ESCAPE;
            }
            Look::Leaf(Leaf::Foreign(foreign)) => {
                let text = foreign.text();
                (measure.bytes, measure.depth) = (text.len() as u64, pieces::depth(&text));
                // `None` is wider than the 0 that stands for it here.
                measure.text = 3 * measure.bytes;
                measure.references = foreign.mentions() as u64;
            }
            Look::Group(group) => {
                if let Group::Map(len) = group {
                    (0..len)
                        .filter_map(|index| walk::key(value, index))
                        .for_each(|key| measure.add(Self::within(key), 1));
                }
                walk::children(value).for_each(|child| measure.add(Self::within(child), 1));
                let [name, opening, _] = group.notation().frame(group.count());
                let names = group.names().chain([name]).map(str::len).sum::<usize>();
                // Each child may have `, ` and `: `.
                measure.text += (names + 2 * opening.len() + 4 * group.count()) as u64;
                measure.depth += opening.len();
                measure.bytes += (group.count() * bytes_for_each(value.info())) as u64;
            }
        }
        measure
    }

    pub(crate) fn of_column(column: &BatchColumn) -> Self {
        let ty = column.ty();
        let count = column.owners.len();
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
pub(super) fn bytes_for_each(info: &TypeInfo) -> usize {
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
    /// Only a reader can tell what a foreign value takes.
    pub(crate) fn at_least(self, bytes: u64) -> Self {
        Self { bytes: self.bytes.max(bytes), ..self }
    }

    pub(crate) fn of(contents: &Contents) -> Self {
        let columns = contents.batch.columns.iter();
        let values = columns
            .map(|column| Measure::of_column(column).bytes + size_of_val(&*column.owners) as u64);
        let ids = contents.ids.iter().flatten().map(|id| id.len());
        let texts = ids.chain(contents.unknowns().map(|(_, unknown)| unknown.text.len()));
        let bytes = values.sum::<u64>() + texts.sum::<usize>() as u64;
        Self { entities: contents.len() as u64, bytes, levels: 0 }
    }
}

impl Contents {
    /// Refuses what a reader with these limits would refuse as text.
    pub(crate) fn check_limits(&self, limits: Limits) -> Result<(), Diagnostic> {
        let mut measures = Vec::new();
        for column in self.all_columns() {
            let measure = measures.push_mut(Measure::of_column(column));
            if measure.depth > limits.depth {
                return Err(limits.too_deep().within(None, file_name(column.ty()).unwrap_or("")));
            }
        }
        if measures.iter().map(|measure| measure.bytes).sum::<u64>() > limits.decoded_size {
            return Err(limits.too_large_decoded());
        }
        if self.fits_as_text(&measures, limits.file_size) { Ok(()) } else { Err(limits.too_long()) }
    }
}
