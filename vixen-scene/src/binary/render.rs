//! The text that a binary scene stands for, made from its own schemas alone.

use std::iter::repeat_n;
use std::ops::Range;

use vixen_ecs::__dynamic::walk::Notation;

use super::DEEPEST_RECURSION;
use super::container::{Column, Container, Content, EntityRecord, Input, damaged};
use super::schema::{FieldSchemas, KeySchema, Schema, Type};
use crate::contents::{Held, Holdings, Order, push_number};
use crate::diagnostic::{Diagnostic, Limits, shortened};
use crate::document::{self, Comments, Frame, Writer};
use crate::syntax::literal::{push_char, push_text};

/// A component, with where its value lies in the text of all values.
type Rendered<'a> = (u32, Held<'a, Range<usize>>);

pub(super) fn as_text(file: &Container<'_>, limits: Limits) -> Result<String, Diagnostic> {
    // A name is stored once and written many times, so the text is measured as it grows.
    let names =
        file.columns.iter().map(|column| 2 * column.name.len() as u64 * column.owners.len() as u64);
    let parents = file
        .entities
        .iter()
        .filter_map(|entity| Some(file.id(entity.parent()? as usize)?.len() as u64));
    let repeated = names.chain(parents).fold(0, u64::saturating_add);
    limits.check_file_size(repeated)?;

    let mut values = String::new();
    let mut held = Vec::new();
    let mut kinds = vec![None; file.entities.len()];
    let mut resources = Vec::new();
    for column in file.columns.iter().chain(&file.resources) {
        let is_resource = matches!(column.content, Content::Resource | Content::UnknownResource);
        let is_valid = if column.content == Content::Kind {
            column
                .owners
                .iter()
                .all(|owner| kinds[owner.entity.get() as usize].replace(column.name).is_none())
        } else {
            let mut renderer =
                Renderer { file, input: column.values, room: limits.file_size - repeated };
            renderer
                .column(&mut values, column, if is_resource { &mut resources } else { &mut held })
                .is_some()
        };
        limits.check_file_size(repeated + values.len() as u64)?;
        if !is_valid {
            return Err(damaged(&format!(
                "the column of {:?} holds a value that is not valid",
                shortened(column.name)
            )));
        }
    }
    let holdings = Holdings::new(file.entities.len(), held);
    let write = |writer: &mut Writer<'_>, (index, entity): (usize, &EntityRecord)| {
        let keys = document::Keys {
            id: file.id(index),
            parent: entity.parent().and_then(|parent| file.id(parent as usize)),
            kind: kinds[index],
            is_disabled: entity.is_disabled == 1,
            disabled_components: holdings.disabled(index),
        };
        let held = holdings.of(index);
        writer.entity(&keys, None, held.iter().map(|held| held.name), |out, index| {
            out.push_str(&values[held[index].value.clone()]);
            Some(())
        })
    };
    let frame = Frame {
        revision: file.revision,
        resources: resources
            .into_iter()
            .map(|(_, held)| document::entry(held.name, &values[held.value]))
            .collect(),
        order: file.order.as_ref().map(Order::spell),
    };
    Writer::scene(&Comments::NONE, &frame, |writer| {
        file.entities.iter().enumerate().try_for_each(|entity| write(writer, entity))
    })
    .ok_or_else(|| limits.too_long())
}

/// Prints the values of one column. `None` means that they are not valid, or too long.
struct Renderer<'a> {
    file: &'a Container<'a>,
    input: Input<'a>,
    room: u64,
}

impl<'a> Renderer<'a> {
    fn column(
        &mut self,
        out: &mut String,
        column: &Column<'a>,
        held: &mut Vec<Rendered<'a>>,
    ) -> Option<()> {
        let mut rows = 0..0;
        for owners in column.owners.chunk_by(|a, b| a.entity == b.entity) {
            let start = out.len();
            rows = rows.end..rows.end + owners.len();
            match &column.schema {
                None => out.push_str(self.input.text()?),
                Some(Schema { keys: None, types }) => {
                    self.value(out, types, 0, DEEPEST_RECURSION)?
                }
                Some(Schema { keys: Some(keys), types }) => {
                    Notation::Curly.print(out, repeat_n("", rows.len()), |out, index| {
                        let key = column.key(rows.start + index);
                        match keys {
                            KeySchema::Integer(first) => {
                                out.push_str(&(i128::from(*first) + i128::from(key)).to_string())
                            }
                            KeySchema::Targets => {
                                push_text(out, self.file.id(key.try_into().ok()?)?)
                            }
                            KeySchema::Named(names) => {
                                out.push_str(names.get(usize::try_from(key).ok()?)?)
                            }
                        }
                        out.push_str(": ");
                        self.value(out, types, 0, DEEPEST_RECURSION)
                    })?;
                }
            }
            let is_disabled = owners[0].is_disabled == 1;
            held.push((
                owners[0].entity.get(),
                Held { name: column.name, is_disabled, value: start..out.len() },
            ));
        }
        if self.input.0.is_empty() { Some(()) } else { None }
    }

    fn value(
        &mut self,
        out: &mut String,
        types: &[Type<'_>],
        ty: usize,
        levels: usize,
    ) -> Option<()> {
        if levels == 0 || out.len() as u64 > self.room {
            return None;
        }
        let repeated = |this: &mut Self, out: &mut String, notation: Notation<'_>, len, ty| {
            notation.print(out, repeat_n("", len), |out, _| this.value(out, types, ty, levels - 1))
        };
        let members = |this: &mut Self,
                       out: &mut String,
                       notation: Notation<'_>,
                       members: &FieldSchemas<'_>| {
            notation.print(out, members.list.iter().map(|&(name, _)| name), |out, index| {
                this.value(out, types, members.list[index].1, levels - 1)
            })
        };
        match types.get(ty)? {
            &Type::Array(element, len @ 1..) => repeated(self, out, Notation::Round, len, element)?,
            Type::Struct(fields) if !fields.list.is_empty() => {
                members(
                    self,
                    out,
                    if fields.is_newtype { Notation::Bare } else { Notation::Round },
                    fields,
                )?;
            }
            Type::Array(..) | Type::Struct(_) => {
                out.push_str(self.input.read::<u8>().map(|_| "()")?)
            }
            &Type::List(element) => {
                let len = self.input.count()?;
                repeated(self, out, Notation::Square, len, element)?;
            }
            &Type::Opt(inner) => {
                let is_some = self.input.flag()?;
                repeated(self, out, Notation::of_opt(is_some), is_some.into(), inner)?;
            }
            Type::Enum(variants) => {
                let (name, fields) = variants.get(self.input.index()?)?;
                members(self, out, Notation::Variant(name), fields)?;
            }
            &Type::Map(key, value) => {
                Notation::Curly.print(out, repeat_n("", self.input.count()?), |out, _| {
                    self.value(out, types, key, levels - 1)?;
                    out.push_str(": ");
                    self.value(out, types, value, levels - 1)
                })?;
            }
            Type::Foreign => out.push_str(self.input.text()?),
            Type::Bool => out.push_str(if self.input.flag()? { "true" } else { "false" }),
            Type::Number(numeral) => push_number(out, numeral.read(&mut self.input)?),
            Type::Char => push_char(out, self.input.character()?),
            Type::Text => push_text(out, self.input.text()?),
            Type::Entity => match self.input.index()?.checked_sub(1) {
                Some(entity) => push_text(out, self.file.id(entity)?),
                None => out.push_str("None"),
            },
        }
        Some(())
    }
}
