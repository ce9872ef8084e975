//! Whether a scene's text would be too long, without writing it.
//!
//! It starts from an upper bound, which settles nearly every scene. Then it measures the values of
//! one column after another. Only a scene that is at the limit or past it is printed whole.

use vixen_ecs::__dynamic::BatchColumn;

use super::measure::WIDEST_ESCAPE;
use super::{ByEntity, Contents, Measure, Order, Printer, file_name, reflected};
use crate::document::Comments;

/// What stands around a scene's entities, and around each of those and its components.
const SCENE_FRAME: u64 = 200;
const ENTITY_FRAME: u64 = 62;
/// What stands on the line of a key or of a component, beside its name and its value.
const LINE_FRAME: u64 = 22;
/// An isotope's key, or the brackets and commas around an edge's target.
const WIDEST_KEY: u64 = 28;

fn width_in_quotes(text: &str) -> u64 {
    let is_bare = |byte: u8| byte.is_ascii_graphic() && byte != b'"' && byte != b'\\';
    2 + text.bytes().map(|byte| if is_bare(byte) { 1 } else { WIDEST_ESCAPE }).sum::<u64>()
}

/// The lines of a component, apart from its values.
fn lines_of(name: &str, count: usize, disabled: usize) -> u64 {
    let line = LINE_FRAME + width_in_quotes(name);
    line * count as u64 + (line + "disabled_components".len() as u64) * disabled as u64
}

impl Contents {
    /// `measures` has one for each of all its columns.
    pub(super) fn fits_as_text(&self, measures: &[Measure], room: u64) -> bool {
        let id_widths = self.ids.iter().map(|id| id.as_deref().map_or(0, width_in_quotes));
        let id_widths: Vec<_> = id_widths.collect();
        let widest_id = id_widths.iter().copied().max().unwrap_or(0);
        let bound_of = |measure: &Measure| {
            measure.text.saturating_add(measure.references.saturating_mul(widest_id))
        };
        let mut bound = measures.iter().map(bound_of).fold(0, u64::saturating_add);
        bound = bound.saturating_add(self.frames(&id_widths));

        for (column, measure) in self.all_columns().zip(measures) {
            if bound <= room || bound == u64::MAX {
                break;
            }
            if column.ty().info.is_some() && column.ty().relation().is_none() {
                bound = bound - bound_of(measure) + self.length_of_values(column, room);
            }
        }
        bound <= room || ByEntity::new(self).to_text(&Comments::NONE, 0, room).is_some()
    }

    /// At least the length of all but the values.
    fn frames(&self, id_widths: &[u64]) -> u64 {
        let mut length = SCENE_FRAME + self.order.as_ref().map_or(0, Order::widest);
        for (entity, &id_width) in self.batch.entities.iter().zip(id_widths) {
            length += ENTITY_FRAME;
            if id_width > 0 {
                length += LINE_FRAME + id_width;
            }
            if let Some(parent) = entity.parent {
                length += LINE_FRAME + id_widths[parent as usize];
            }
            if entity.is_disabled {
                length += 2 * LINE_FRAME;
            }
        }
        for column in self.all_columns() {
            let disabled = column.owners.iter().filter(|owner| owner.is_disabled).count();
            length += lines_of(file_name(column.ty()).unwrap_or(""), column.owners.len(), disabled);
            if column.ty().is_keyed() {
                length += (WIDEST_KEY + longest_key_name(column)) * column.owners.len() as u64;
            }
        }
        for (_, unknown) in self.unknowns().chain(self.resources().unknowns()) {
            length += lines_of(&unknown.name, 1, 1) + unknown.text.len() as u64;
        }
        length
    }

    /// It stops once that is more than `room`.
    fn length_of_values(&self, column: &BatchColumn, room: u64) -> u64 {
        let printer = Printer { ids: &self.ids, room, ..Printer::PLAIN };
        let mut text = String::new();
        let mut length = 0;
        for row in 0..column.owners.len() {
            text.clear();
            printer.print(&mut text, reflected(column, row));
            length += text.len() as u64;
            if length > room {
                break;
            }
        }
        length
    }
}

fn longest_key_name(column: &BatchColumn) -> u64 {
    let names = vixen_ecs::registry().of(column.ty()).map(|info| info.key_names());
    names.unwrap_or_default().into_iter().map(str::len).max().unwrap_or(0) as u64
}
