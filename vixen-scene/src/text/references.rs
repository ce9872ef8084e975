//! Ids, and the references to them, which may point forwards.

use std::collections::HashMap;
use std::sync::Arc;

use vixen_ecs::__private::{KindId, nearest};

use super::tree::shortened;
use crate::Diagnostic;
use crate::contents::{Contents, is_of_kind, reference, target};
use crate::report::{Report, Span};

/// Advice compares an unknown id with every id, so one reading spends no more than this on it.
const MOST_COMPARISONS: usize = 2_000_000;

/// A use of an id that can be checked only at the end.
pub(super) struct Mention {
    pub(super) name: u32,
    pub(super) span: Span,
    pub(super) holder: u32,
    pub(super) path: String,
    pub(super) kind: Option<KindId>,
}

/// Until [`resolve`](Self::resolve), parents and references hold the number of a name.
#[derive(Default)]
pub(super) struct Ids {
    numbers: HashMap<Arc<str>, u32>,
    /// By number: the name, and the entity that has it.
    names: Vec<(Arc<str>, Option<u32>)>,
    pub(super) mentions: Vec<Mention>,
    /// By entity, for those that name a parent.
    pub(super) parent_spans: Vec<(u32, Span)>,
}

impl Ids {
    pub(super) fn number(&mut self, id: &str) -> u32 {
        if let Some(&number) = self.numbers.get(id) {
            return number;
        }
        let (id, number) = (Arc::<str>::from(id), self.names.len() as u32);
        self.names.push((id.clone(), None));
        self.numbers.insert(id, number);
        number
    }

    pub(super) fn is_defined(&self, number: u32) -> bool {
        self.names[number as usize].1.is_some()
    }

    /// Gives `id` to `entity`. Also says whether it was still free.
    pub(super) fn define(&mut self, id: &str, entity: u32) -> (Arc<str>, bool) {
        let number = self.number(id);
        let (id, bearer) = &mut self.names[number as usize];
        (id.clone(), *bearer.get_or_insert(entity) == entity)
    }

    pub(super) fn resolve(self, contents: &mut Contents, report: &mut Report) {
        let bearer = |number: u32| self.names[number as usize].1;
        let (kinds, mut comparisons) = (contents.kinds(), 0);
        for Mention { name, span, holder, path, kind } in self.mentions {
            let id = shortened(&self.names[name as usize].0);
            let place = |message| {
                Diagnostic::error(message).within(contents.ids[holder as usize].clone(), path)
            };
            match (bearer(name), kind) {
                (None, _) => report.error(span, || {
                    let ids =
                        contents.ids.iter().take(MOST_COMPARISONS.saturating_sub(comparisons));
                    comparisons += contents.len();
                    place(match nearest(&id, ids.flatten().map(|id| &**id)) {
                        Some(nearest) => {
                            format!("no entity has the id {id:?}; did you mean {nearest:?}?")
                        }
                        None => format!(
                            "no entity has the id {id:?}; give one that id, or write `None`"
                        ),
                    })
                }),
                (Some(entity), Some(kind)) if !is_of_kind(kinds[entity as usize], kind) => report
                    .error(span, || {
                        let actual = kinds[entity as usize]
                            .map_or("of no kind".to_owned(), |tag| format!("a `{}`", tag.name));
                        place(format!("this must name a `{}`, but {id:?} is {actual}", kind.name))
                    }),
                _ => {}
            }
        }
        for entity in &mut contents.batch.entities {
            entity.parent = entity.parent.and_then(bearer);
        }
        for entity in contents.cycles() {
            let at = self.parent_spans.partition_point(|&(other, _)| (other as usize) < entity);
            report.error(self.parent_spans[at].1.clone(), || {
                let error = Diagnostic::error("the parents form a cycle, so this entity is its own ancestor; remove one `parent`");
                error.within(contents.ids[entity].clone(), "parent")
            });
        }
        if !report.has_errors() {
            for column in &mut contents.batch.columns {
                column.remap(|name| bearer(target(name) as u32).map(reference).unwrap_or_default());
            }
        }
    }
}
