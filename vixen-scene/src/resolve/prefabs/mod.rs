//! Expanding the instances of one file, whose prefabs are expanded already.

mod members;
mod values;

use std::cell::LazyCell;
use std::collections::HashSet;
use std::fmt::Display;
use std::sync::Arc;

use vixen_ecs::Entity;

use super::references::{self, is_cut};
use super::{Decoded, Resolved};
use crate::contents::{Contents, Name, Size, remap_column};
use crate::diagnostic::{Limits, Report, Span, shortened};
use crate::syntax::{Tree, pieces};
use members::Members;

/// The first place at which a text names a path as a prefab.
#[derive(Clone)]
pub(crate) struct Mention {
    pub(crate) path: Arc<str>,
    pub(crate) line: usize,
    pub(super) at: Span,
    pub(super) entity: Option<Arc<str>>,
}

pub(crate) type Prefabs = Arc<[(Mention, Arc<Resolved>)]>;

/// Whether `removed` and `remove` take effect. A rename must also know the parts that are removed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Removals {
    Applied,
    Ignored,
}

impl Mention {
    /// For a prefab that no text names yet.
    pub(crate) fn of(path: &str) -> Self {
        Self { path: path.into(), line: 0, at: 0..0, entity: None }
    }

    pub(crate) fn refuse(&self, report: &mut Report, why: impl Display) {
        report.entity = self.entity.clone();
        report.error(self.at.clone(), "prefab", why);
    }

    /// Reports what keeps the file from being a prefab, or what it would lose as one.
    fn check(&self, prefab: &Resolved, report: &mut Report) {
        let path = shortened(&self.path);
        if let Err(tops) = prefab.part_names() {
            let fix = if tops == 0 { "add one" } else { "put them under one" };
            let rule = "a prefab has one entity without a parent, which is its top";
            return self.refuse(report, format_args!("{rule}, but {path:?} has {tops}; {fix}"));
        }
        if prefab.contents.has_resources_of_its_own() {
            return self.refuse(
                report,
                format_args!(
                    "a prefab cannot have resources, and {path:?} has; move them to the level"
                ),
            );
        }
        let mut unknowns = prefab.contents.unknowns().peekable();
        let ids: HashSet<_> = unknowns
            .peek()
            .into_iter()
            .flat_map(|_| prefab.contents.ids.iter().flatten())
            .map(|id| &**id)
            .collect();
        let mut mentions = unknowns.flat_map(|(_, unknown)| {
            pieces::texts(&unknown.text).map(move |text| (&unknown.name, text))
        });
        if let Some((name, id)) = mentions.find(|(_, text)| ids.contains(&**text)) {
            let name = shortened(name);
            let id = shortened(&id);
            report.entity = self.entity.clone();
            report.warn(self.at.clone(), "prefab", format_args!(
                "the unknown component `{name}` in {path:?} mentions {id:?}; if that is a reference, it cannot follow the instance's ids"
            ));
        }
    }
}

impl Decoded {
    /// What it would expand to, given the size of each mention that leads to a file. It reports the instance that
    /// passes a limit, and then gives `None`.
    pub(crate) fn size(&mut self, prefabs: &[Option<Size>], limits: Limits) -> Option<Size> {
        let mut size = self.written_size();
        size.entities -= self.overrides.len() as u64;
        for instance in &self.overrides {
            let Some(prefab) = instance.prefab.and_then(|mention| prefabs[mention]) else {
                continue;
            };
            let id = &self.written.ids[instance.item as usize];
            let prefixes =
                id.as_ref().map_or(0, |id| id.len() as u64 + 1).saturating_mul(prefab.entities);
            size.entities += prefab.entities;
            size.bytes = size.bytes.saturating_add(prefab.bytes).saturating_add(prefixes);
            size.levels = size.levels.max(prefab.levels + 1);
            let refusal = if size.entities > limits.expanded_entities.into() {
                limits.too_many_entities()
            } else if size.bytes > limits.decoded_size {
                limits.too_large_decoded()
            } else {
                continue;
            };
            self.report.entity = id.clone();
            self.report.error(instance.at.clone(), "prefab", refusal.message);
            return None;
        }
        Some(*self.size.insert(size))
    }
}

fn drop_cut_edges(
    decoded: &Decoded,
    members: &Members,
    contents: &mut Contents,
    report: &mut Report,
) {
    let removed = LazyCell::new(|| members.removed_parts());
    for column in &mut contents.batch.columns {
        let ty = column.ty();
        column.retarget(|source, held| {
            if !is_cut(held) {
                return held;
            }
            report.entity = contents.ids[source].clone();
            let id = removed.get(&held).map_or("..".into(), |id| shortened(id));
            let name = Name::Edge(ty, id.into());
            let message = "the prefab's edge here is to a part that is removed, so it is dropped; to say so, list it in this entity's `remove`";
            report.warn(members.place_of_instance(decoded, source), &name, message);
            Entity::NONE
        });
    }
}

pub(super) fn expand(
    mut decoded: Decoded,
    tree: &Tree<'_>,
    prefabs: Vec<Arc<Resolved>>,
    removals: Removals,
) -> (Resolved, Report) {
    let mut report = std::mem::take(&mut decoded.report);
    for (mention, prefab) in decoded.mentions.iter().zip(&prefabs) {
        mention.check(prefab, &mut report);
    }
    if prefabs.iter().any(|prefab| prefab.part_names().is_err()) {
        return (Resolved::default(), report);
    }
    let (members, mut contents) = Members::lay_out(&decoded, tree, &prefabs, removals, &mut report);
    contents = values::merge(&decoded, &members, contents, &prefabs, removals, &mut report);
    (contents.resources, contents.order) =
        (decoded.written.resources.take(), decoded.written.order.take());
    let find = |id: &str| members.find(&decoded.ids, id);
    contents.written_targets = std::mem::take(&mut decoded.written.written_targets);
    drop_cut_edges(&decoded, &members, &mut contents, &mut report);
    references::resolve_targets(&find, &decoded.target_places, &mut contents, &mut report);
    references::resolve(&find, members.parents(&decoded.written), &mut contents, tree, &mut report);
    for column in &mut contents.batch.columns {
        remap_column(column, &contents.ids, |held, _, holder, path| {
            if !is_cut(held) {
                return held;
            }
            report.entity = contents.ids[holder].clone();
            let message = "the prefab's reference here is to a part that is removed, so it is `None`; `set` it to say so";
            report.warn(members.place_of_instance(&decoded, holder), path, message);
            Entity::NONE
        });
    }
    let Members { items, provenances, .. } = members;
    let prefabs = decoded.mentions.into_iter().zip(prefabs).collect();
    (
        Resolved {
            contents,
            items,
            provenances,
            prefabs,
            size: decoded.size,
            ..Resolved::default()
        },
        report,
    )
}
