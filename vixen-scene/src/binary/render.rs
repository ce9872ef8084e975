//! The text that a binary scene stands for, made from its own schemas alone.

use std::fmt::Write;

use super::DEEPEST_RECURSION;
use super::container::{Column, Container, Input, Role, damaged};
use super::schema::{Keys, Members, Type};
use crate::text::literal::{push_char, push_number, push_text};
use crate::text::{Comments, Entries, Entry, Layout};
use crate::{Diagnostic, ReadOptions};

pub(super) fn as_text(file: &Container<'_>, options: &ReadOptions) -> Result<String, Diagnostic> {
    // A name is stored once and written many times, so the text is measured as it grows.
    let names =
        file.columns.iter().map(|column| 2 * column.name.len() as u64 * column.owners.len() as u64);
    let parents = file
        .entities
        .iter()
        .filter_map(|entity| Some(file.id(entity.parent()? as usize)?.len() as u64));
    let repeated = names.chain(parents).fold(0, u64::saturating_add);
    options.check_file_size(repeated)?;

    let mut renderer = Renderer {
        file,
        out: String::new(),
        room: options.max_file_size - repeated,
        ends: vec![0],
    };
    let (mut entries, mut kinds) = (Vec::new(), vec![None; file.entities.len()]);
    for column in &file.columns {
        let is_valid = match column.role {
            Role::Kind => column
                .owners
                .iter()
                .all(|owner| kinds[owner.entity.get() as usize].replace(column.name).is_none()),
            _ => renderer.column(column, &mut entries).is_some(),
        };
        options.check_file_size(repeated + renderer.out.len() as u64)?;
        if !is_valid {
            return Err(damaged(&format!(
                "the column of {:?} holds a value that is not valid",
                crate::text::tree::shortened(column.name)
            )));
        }
    }
    let entries = Entries::new(file.entities.len(), entries);
    Ok(Rendered { file, values: renderer.out, ends: renderer.ends, kinds, entries }
        .write_scene(&Comments::default()))
}

/// Writes the values of every entry, one after another.
struct Renderer<'a> {
    file: &'a Container<'a>,
    out: String,
    room: u64,
    /// An entry's `first_row` is the index here of where its text starts.
    ends: Vec<usize>,
}

impl<'a> Renderer<'a> {
    fn column(&mut self, column: &Column<'a>, entries: &mut Vec<(u32, Entry<'a>)>) -> Option<()> {
        let (mut input, mut row) = (column.values, 0);
        for owners in column.owners.chunk_by(|a, b| a.entity == b.entity) {
            match column.schema.as_ref().map(|schema| (&schema.keys, &schema.types)) {
                None => self.out.push_str(input.text()?),
                Some((None, types)) => self.value(types, 0, &mut input, DEEPEST_RECURSION)?,
                Some((Some(keys), types)) => {
                    self.group(["{", "}"], owners.len(), |this, index| {
                        let key = column.key(row + index);
                        match keys {
                            Keys::Integer(start) => {
                                write!(this.out, "{}: ", i128::from(*start) + i128::from(key))
                                    .ok()?
                            }
                            Keys::Named(names) => {
                                this.out.extend([names.get(usize::try_from(key).ok()?)?, ": "])
                            }
                        }
                        this.value(types, 0, &mut input, DEEPEST_RECURSION)
                    })?
                }
            }
            let entry = Entry {
                name: column.name,
                is_disabled: owners[0].is_disabled == 1,
                first_row: self.ends.len() - 1,
                ..Entry::default()
            };
            entries.push((owners[0].entity.get(), entry));
            self.ends.push(self.out.len());
            row += owners.len();
        }
        input.0.is_empty().then_some(())
    }

    fn group(
        &mut self,
        [opening, closing]: [&str; 2],
        len: usize,
        mut item: impl FnMut(&mut Self, usize) -> Option<()>,
    ) -> Option<()> {
        self.out.push_str(opening);
        for index in 0..len {
            self.out.push_str(if index > 0 { ", " } else { "" });
            item(self, index)?;
        }
        self.out.push_str(closing);
        Some(())
    }

    fn members(
        &mut self,
        types: &[Type<'_>],
        members: &Members<'_>,
        input: &mut Input<'_>,
        levels: usize,
    ) -> Option<()> {
        self.group(
            if members.is_newtype { [""; 2] } else { ["(", ")"] },
            members.list.len(),
            |this, index| {
                let (name, ty) = members.list[index];
                this.out.extend([name, if name.is_empty() { "" } else { ": " }]);
                this.value(types, ty, input, levels)
            },
        )
    }

    fn value(
        &mut self,
        types: &[Type<'_>],
        ty: usize,
        input: &mut Input<'_>,
        levels: usize,
    ) -> Option<()> {
        let levels = levels.checked_sub(1).filter(|_| self.out.len() as u64 <= self.room)?;
        match types.get(ty)? {
            &Type::Array(element, len @ 1..) => {
                return self
                    .group(["(", ")"], len, |this, _| this.value(types, element, input, levels));
            }
            Type::Struct(members) if !members.list.is_empty() => {
                return self.members(types, members, input, levels);
            }
            Type::Array(..) | Type::Struct(_) => {
                self.out.push_str(input.read::<u8>().map(|_| "()")?)
            }
            &Type::List(element) => {
                let len = input.count()?;
                return self
                    .group(["[", "]"], len, |this, _| this.value(types, element, input, levels));
            }
            &Type::Opt(inner) => match input.flag()? {
                true => {
                    return self.group(["Some(", ")"], 1, |this, _| {
                        this.value(types, inner, input, levels)
                    });
                }
                false => self.out.push_str("None"),
            },
            Type::Enum(variants) => {
                let (name, members) = variants.get(input.index()?)?;
                self.out.push_str(name);
                if !members.list.is_empty() {
                    return self.members(types, members, input, levels);
                }
            }
            Type::Bool => write!(self.out, "{}", input.flag()?).ok()?,
            Type::Number(numeral) => push_number(&mut self.out, numeral.read(input)?),
            Type::Char => push_char(&mut self.out, input.character()?),
            Type::Text => push_text(&mut self.out, input.text()?),
            Type::Entity => match input.index()?.checked_sub(1) {
                Some(entity) => push_text(&mut self.out, self.file.id(entity)?),
                None => self.out.push_str("None"),
            },
        }
        Some(())
    }
}

struct Rendered<'a> {
    file: &'a Container<'a>,
    values: String,
    ends: Vec<usize>,
    kinds: Vec<Option<&'a str>>,
    entries: Entries<'a>,
}

impl Layout for Rendered<'_> {
    fn len(&self) -> usize {
        self.file.entities.len()
    }

    fn id(&self, entity: usize) -> Option<&str> {
        self.file.id(entity)
    }

    fn parent(&self, entity: usize) -> Option<usize> {
        Some(self.file.entities[entity].parent()? as usize)
    }

    fn is_disabled(&self, entity: usize) -> bool {
        self.file.entities[entity].is_disabled == 1
    }

    fn kind(&self, entity: usize) -> Option<&str> {
        self.kinds[entity]
    }

    fn entries(&self, entity: usize) -> &[Entry<'_>] {
        self.entries.of(entity)
    }

    fn write_value(&self, out: &mut String, entry: Entry<'_>) {
        out.push_str(&self.values[self.ends[entry.first_row]..self.ends[entry.first_row + 1]]);
    }
}
