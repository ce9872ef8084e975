//! Taking an entity out, with all that goes with it and every reference to those.

use std::collections::BTreeSet;

use vixen_ecs::__dynamic::{Attachment, path, walk};
use vixen_ecs::{Entity, Reflect};

use super::Outcome;
use super::changes::Changes;
use super::row::{Address, RowEdit};
use super::values::is_exclusive;
use crate::contents::{ByEntity, Contents, Name, Printer, remap_column, target, target_of};
use crate::diagnostic::{Diagnostic, SceneError};
use crate::document::RowKind;
use crate::file::SceneFile;
use crate::file::layout::Layout;
use crate::live::ids::stale_mention;
use crate::resolve::spelling::Inside;
use crate::resolve::{Item, Removals, set_route, set_target, values_of};
use crate::syntax::literal::{push_name, push_text, spelt};
use crate::syntax::{Node, pieces};

/// What deleting one entity does to a scene.
struct Loss<'a> {
    before: &'a ByEntity<'a>,
    /// By entity.
    is_gone: Vec<bool>,
    /// The scene with each reference to those as `None`.
    after: Contents,
    /// The entities that lose a reference or an edge.
    holders: BTreeSet<usize>,
    warnings: Vec<Diagnostic>,
}

impl<'a> Loss<'a> {
    fn of(before: &'a ByEntity<'a>, top: usize) -> Self {
        let contents = before.contents;
        let mut loss = Self {
            before,
            is_gone: vec![false; contents.len()],
            after: contents.clone(),
            holders: BTreeSet::new(),
            warnings: Vec::new(),
        };
        loss.spread_from(top);
        loss.cut_references();
        loss.note_edges();
        loss.note_unknowns();
        loss
    }

    /// An entity goes with its parent, and with a target that it despawns with.
    fn spread_from(&mut self, top: usize) {
        let contents = self.before.contents;
        let mut children = vec![Vec::new(); contents.len()];
        for child in 0..contents.len() {
            if let Some(parent) = contents.parent(child) {
                children[parent].push(child);
            }
        }
        let mut dependants = vec![Vec::new(); contents.len()];
        for column in &contents.batch.columns {
            if column.ty().relation().is_some_and(|rules| rules.despawns_with_target) {
                for edge in &column.owners {
                    dependants[target_of(edge.key)].push(edge.entity as usize);
                }
            }
        }
        let mut tree = vec![top];
        let mut others = Vec::new();
        while let Some(entity) = tree.pop() {
            self.is_gone[entity] = true;
            tree.append(&mut children[entity]);
            others.append(&mut dependants[entity]);
        }
        while let Some(entity) = others.pop() {
            if std::mem::replace(&mut self.is_gone[entity], true) {
                continue;
            }
            others.append(&mut children[entity]);
            others.append(&mut dependants[entity]);
            if let Some(id) = &contents.ids[entity] {
                self.warnings.push(Diagnostic::warning(format_args!(
                    "{id:?} is deleted too, since it or its ancestor despawns with its target"
                )));
            }
        }
    }

    fn cut_references(&mut self) {
        let Self { before, is_gone, after, holders, warnings } = self;
        let ids = &before.contents.ids;
        let of_resources = after.resources.iter_mut().flat_map(|all| &mut all.batch.columns);
        let of_entities = after.batch.columns.iter_mut().map(|column| (column, false));
        for (column, is_resource) in of_entities.chain(of_resources.map(|column| (column, true))) {
            remap_column(column, ids, |reference, _, holder, path| {
                let holder = Some(holder).filter(|_| !is_resource);
                let is_cut = is_gone.get(target(reference)) == Some(&true);
                if !is_cut || holder.is_some_and(|holder| is_gone[holder]) {
                    return reference;
                }
                holders.extend(holder);
                let id = ids[target(reference)].as_deref().unwrap_or("..");
                let warning = Diagnostic::warning(format_args!(
                    "this refers to {id:?}, which was deleted, so the reference is now `None`"
                ));
                warnings.push(warning.within(holder.and_then(|holder| ids[holder].clone()), path));
                Entity::NONE
            });
        }
    }

    fn note_edges(&mut self) {
        let contents = self.before.contents;
        for column in
            contents.batch.columns.iter().filter(|column| column.ty().relation().is_some())
        {
            for edge in &column.owners {
                let source = edge.entity as usize;
                if self.is_gone[target_of(edge.key)] && !self.is_gone[source] {
                    self.holders.insert(source);
                    let name = self.before.name_of(Attachment { ty: column.ty(), key: edge.key });
                    let warning = Diagnostic::warning(
                        "this edge's target was deleted, so the edge is gone too",
                    );
                    self.warnings.push(warning.within(contents.ids[source].clone(), name));
                }
            }
        }
    }

    fn note_unknowns(&mut self) {
        let contents = self.before.contents;
        for (holder, unknown) in contents.unknowns() {
            let holder = holder as usize;
            for id in BTreeSet::from_iter(pieces::texts(&unknown.text)) {
                if self.takes(&id) && !self.is_gone[holder] {
                    let holder = contents.ids[holder].clone();
                    self.warnings.push(stale_mention(holder, unknown, &id, "was deleted"));
                }
            }
        }
    }

    fn takes(&self, id: &str) -> bool {
        self.before.entity_with(id).is_some_and(|entity| self.is_gone[entity])
    }

    fn takes_edge(&self, name: &Name) -> bool {
        matches!(name, Name::Edge(_, id) if self.takes(id))
    }

    /// The parts that are gone while their parents are not.
    fn is_top(&self, entity: usize) -> bool {
        let parent = self.before.contents.parent(entity);
        self.is_gone[entity] && parent.is_none_or(|parent| !self.is_gone[parent])
    }
}

impl RowEdit<'_> {
    /// `after` has the entity with its references cut.
    fn mend(&mut self, loss: &Loss<'_>, after: &ByEntity<'_>) {
        let entity = self.entity;
        let printer = loss.before.printer(self.limits.file_size);
        let versions = |name: &Name| {
            let (_, old) = self.loaded.named(self.position, name)?;
            let (_, new) = after.named(self.position, name)?;
            Some([old, new])
        };
        let mut stale = Vec::new();
        let mut emptied = Vec::new();
        let mut maps = Vec::new();
        for (key, _) in entity.entries() {
            let Some(ty) = entity.component_named(key).map(|info| info.component_type()) else {
                continue;
            };
            let Some((map, values)) = values_of(&entity, ty) else { continue };
            let mut is_lost = Vec::new();
            for (name, node) in values {
                let is_edge_lost = name.as_ref().is_some_and(|name| loss.takes_edge(name));
                is_lost.push(is_edge_lost);
                let kept = name.filter(|_| !is_edge_lost);
                stale.extend(kept.and_then(|name| Some((node, versions(&name)?))));
            }
            let whole = Name::Component(ty);
            // An empty map stays where it keeps the prefab's edges away.
            if !is_lost.is_empty() && !is_lost.contains(&false) && !self.inherits(&whole) {
                emptied.push(whole);
            } else if is_lost.contains(&true) {
                maps.push((map, is_lost));
            }
        }
        let mut displacing = Vec::new();
        for (key, node) in entity.sets() {
            let Ok((name, _)) = set_target(key) else { continue };
            if loss.takes_edge(&name) {
                // The prefab's edge, which this one replaced, would come back.
                if is_exclusive(&name) && !self.inherits(&name) {
                    displacing.push(spelt(push_name, &name.whole().to_string()));
                }
            } else if let Some([old, new]) = versions(&name)
                && let Some((_, route)) = set_route(key, |_| Some(old))
                && let Some((old, new)) = path::follow(old, &route).zip(path::follow(new, &route))
            {
                stale.push((node, [old, new]));
            }
        }

        for (node, versions) in stale {
            self.respell(node, versions, printer);
        }
        for (map, is_lost) in maps {
            self.splices.regroup(map, |index| is_lost[index], Vec::new());
        }
        let is_lost = |key: Node<'_>| set_target(key).is_ok_and(|(name, _)| loss.takes_edge(&name));
        self.splices
            .remove_from(&entity, "components", |key| emptied.contains(&Name::written(key)));
        self.splices.remove_from(&entity, "set", is_lost);
        self.splices.add_to(&entity, "remove", displacing);
    }

    /// Prints anew the smallest pieces of `node` that differ and have brackets around them.
    fn respell(&mut self, node: Node<'_>, [old, new]: [&dyn Reflect; 2], printer: Printer<'_>) {
        if walk::first_difference(old, new, &|a, b| a == b).is_none() {
            return;
        }
        match Layout::of(old, node).filter(|layout| !matches!(layout.inside, Inside::Shared(_))) {
            Some(layout) => {
                for (index, child) in layout.written() {
                    self.respell(child, [old, new].map(|value| walk::child(value, index)), printer);
                }
            }
            None => self.splices.replace(node, printer.spell(new)),
        }
    }
}

/// The row that removes a part, if that has an id.
fn removal_of(id: Option<&str>) -> Option<String> {
    Some(format!("(part: {}, removed: true)", spelt(push_text, id?)))
}

impl SceneFile {
    pub(super) fn deletion(&self, id: &str) -> Result<Outcome, SceneError> {
        let rows = self.rows()?;
        let limits = self.options.limits;
        let text = rows.readable(&self.text);
        let (document, scene) = self.make_out(&text, Removals::Applied)?;
        let before = ByEntity::new(&scene.contents);
        let mut changes = Changes::default();
        let Some(top) = before.entity_with(id) else {
            // The overrides of a part that its prefab no longer has.
            let stray = rows.of_part(id).filter(|&row| matches!(scene.item(row), Item::Stray(_)));
            changes.removed.insert(stray.ok_or_else(|| self.no_entity(id))?);
            if let Some(instance) = rows.instance_of(id) {
                self.expect_prefab_of(instance)?;
            }
            return Ok(Outcome::Rows(changes));
        };
        let loss = Loss::of(&before, top);
        let after = ByEntity::new(&loss.after);
        let subjects = scene.subjects();

        let mut has_row = vec![false; scene.contents.len()];
        for (row, written) in document.entities().enumerate() {
            let giver = scene.instance_of(row).map_or(row, |instance| instance as usize);
            if let Some(entity) = subjects[row] {
                has_row[entity] = true;
            }
            if subjects[giver].is_some_and(|entity| loss.is_gone[entity]) {
                changes.removed.insert(row);
                continue;
            }
            if let Some(part) = subjects[row].filter(|&entity| loss.is_gone[entity]) {
                // Its overrides go with it, since they could not follow later edits.
                let new =
                    removal_of(scene.contents.ids[part].as_deref()).filter(|_| loss.is_top(part));
                changes.note(rows, Address::Row(row), written.node.source(), new);
                continue;
            }
            if subjects[row].is_none() || rows.error_in(row).is_some() {
                changes.warnings.extend(self.check_unread(row, &loss)?);
                continue;
            }
            let Some(entity) = subjects[row].filter(|entity| loss.holders.contains(entity)) else {
                continue;
            };
            let mut edit = RowEdit::new(written, &scene, &before, entity, limits);
            edit.mend(&loss, &after);
            changes.note(rows, Address::Row(row), written.node.source(), edit.finish());
        }
        for part in (0..has_row.len()).filter(|&part| loss.is_top(part) && !has_row[part]) {
            let Some(row) = removal_of(scene.contents.ids[part].as_deref()) else {
                return Ok(Outcome::Unpacks);
            };
            let instance = scene.provenance(part).item as usize;
            changes.note(rows, Address::Unwritten { instance }, "", Some(row));
        }
        if let Some(written) = document.resources().filter(|_| rows.resources.is_some()) {
            let [old, new] =
                [&scene.contents, &loss.after].map(|all| ByEntity::new(all.resources()));
            let mut edit = RowEdit::new(written, &scene, &old, 0, limits);
            edit.mend(&loss, &new);
            changes.note(rows, Address::Resources, written.node.source(), edit.finish());
        }
        self.expect_no_orphans(&changes)?;
        changes.warnings.extend_from_slice(&loss.warnings);
        Ok(Outcome::Rows(changes))
    }

    fn texts_in(&self, row: usize) -> Result<impl Iterator<Item = String>, SceneError> {
        Ok(pieces::texts(&self.text[self.rows()?.heads[row].span.clone()]))
    }

    /// For a row whose references are not known, since it is broken or is about no entity. If it
    /// mentions what is lost, that is an error where the row would count, and else a warning.
    fn check_unread(&self, row: usize, loss: &Loss<'_>) -> Result<Option<Diagnostic>, SceneError> {
        let rows = self.rows()?;
        let Some(id) = self.texts_in(row)?.find(|text| loss.takes(text)) else { return Ok(None) };
        if let Some(error) = rows.error_in(row) {
            return Err(error.clone());
        }
        if let Some(instance) = rows.above(row) {
            self.expect_prefab_of(instance)?;
        }
        let message =
            format_args!("an override that has no effect mentions {id:?}, which was deleted");
        Ok(Some(Diagnostic::warning(message).within(rows.heads[row].id.clone(), "")))
    }

    /// The parts of a prefab that cannot be loaded are not known, and so neither is what names them.
    fn expect_no_orphans(&self, changes: &Changes) -> Result<(), SceneError> {
        let rows = self.rows()?;
        if changes.removed.iter().all(|&row| rows.heads[row].kind != RowKind::Instance) {
            return Ok(());
        }
        for row in (0..rows.heads.len()).filter(|&row| !changes.touches(row)) {
            for instance in self.texts_in(row)?.filter_map(|text| rows.instance_of(&text)) {
                if changes.removed.contains(&instance) {
                    self.expect_prefab_of(instance)?;
                }
            }
        }
        Ok(())
    }
}
