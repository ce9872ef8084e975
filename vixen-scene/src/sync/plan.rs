//! What is to become of each row of the text, and where each entity of the world is to go.

use std::collections::HashMap;

use vixen_ecs::Entity;

use super::order::{self, Place, Placing};
use super::overrides::Heir;
use super::pairing::part_id;
use super::patch::Patch;
use super::resources;
use crate::diagnostic::Limits;
use crate::diff::{Diff, Sameness};
use crate::document::{Comments, Document, Outline, Row, Slot, Splices, Writer, WrittenEntity};
use crate::resolve::{Provenance, Resolved};
use crate::syntax::literal::{push_text, spelt};
use crate::syntax::{self, pieces};

/// A part that has no row yet is given this one, which is then patched as any other.
const BARE_PART: &str = r#"(part: "")"#;

pub(super) struct Plan<'a> {
    diff: Diff<'a>,
    old: &'a Resolved,
    document: &'a Document<'a>,
    slots: &'a [Slot],
    /// By item: its row, and the old entity that it is about.
    rows: Vec<usize>,
    subjects: Vec<Option<usize>>,
    /// The new entities but for parts, in the order that they are to have.
    places: Vec<(usize, Place)>,
    /// The instances that are written out, by their new entities.
    unpacked: HashMap<usize, u32>,
    limits: Limits,
}

/// A text that is yet to be checked.
pub(super) struct Draft {
    pub(super) text: String,
    pub(super) slots: Vec<Slot>,
    /// By new entity, its mark and which part it is.
    pub(super) origins: Vec<(u32, u32)>,
}

impl<'a> Plan<'a> {
    /// The handles of the new entities are given in their own order, and in that of the tree.
    pub(super) fn new(
        diff: Diff<'a>,
        old: &'a Resolved,
        document: &'a Document<'a>,
        slots: &'a [Slot],
        [entities, in_tree_order]: [&[Entity]; 2],
        unpacked: HashMap<usize, u32>,
        limits: Limits,
    ) -> Self {
        let rows: Vec<_> = (0..slots.len()).filter(|&row| slots[row].deleted.is_none()).collect();
        let subjects = old.subjects();
        let mut own_rows = vec![None; old.contents.len()];
        subjects
            .iter()
            .zip(&rows)
            .filter_map(|(subject, row)| Some(((*subject)?, *row)))
            .for_each(|(subject, row)| own_rows[subject] = Some(row));
        let ranks: HashMap<_, usize> = in_tree_order.iter().copied().zip(0..).collect();
        let mut by_rank: Vec<_> = (0..entities.len()).collect();
        by_rank.sort_by_cached_key(|&new| ranks[&entities[new]]);
        let is_part = |new: usize| {
            diff.predecessors[new].is_some_and(|before| old.provenance(before).part > 0)
        };
        let placing = |&new: &usize| Placing {
            parent: diff.new.contents.parent(new).map(|parent| ranks[&entities[parent]]),
            row: diff.predecessors[new].and_then(|old| own_rows[old]),
            has_new_parent: diff.predecessors[new].is_none_or(|old| !diff.keeps_parent(old, new)),
            is_part: is_part(new),
        };
        let places = order::arrange(&by_rank.iter().map(placing).collect::<Vec<_>>());
        let mut places: Vec<_> =
            by_rank.into_iter().zip(places).filter(|&(new, _)| !is_part(new)).collect();
        places.sort_by_key(|(_, place)| (place.rows_before, !place.stays, place.precedence));
        Self { diff, old, document, slots, rows, subjects, places, unpacked, limits }
    }

    pub(super) fn draft(&self, keeps_spelling: bool) -> Draft {
        let mut outline = Outline::new(self.document.list().expect("it was prepared"), self.slots);
        let (mut followers, comments) = self.patch_rows(&mut outline, keeps_spelling);
        let mut origins = vec![(0, 0); self.diff.predecessors.len()];
        for (old, new) in self.diff.pairs() {
            let Provenance { item, part } = self.old.provenance(old);
            origins[new] = (self.slots[self.rows[item as usize]].mark, part);
        }
        let mut new_parts = self.new_parts(&outline, keeps_spelling);
        let mut next_mark = self.slots.iter().map(|slot| slot.mark).max().unwrap_or(0) + 1..;
        let mut arriving = Vec::new();
        for &(new, place) in &self.places {
            let Some(item) = self.diff.predecessors[new].map(|old| self.old.provenance(old).item)
            else {
                origins[new] = (next_mark.next().expect("it has no end"), 0);
                let text = self.print(new, place, Writer::at(&outline.margin, outline.line_end));
                let above = self.unpacked.get(&new).and_then(|item| comments.get(item));
                let text = above.cloned().unwrap_or_default() + &text;
                arriving.push((place.rows_before, Row::new(origins[new].0, text)));
                continue;
            };
            let own = [self.rows[item as usize]]
                .into_iter()
                .chain(followers.remove(&item).unwrap_or_default());
            let mut after = place.rows_before;
            for row in own {
                if place.stays {
                    after = after.max(row + 1);
                } else {
                    arriving.push((after, outline.rows[row].take_entity()));
                }
            }
            let texts = new_parts.remove(&item).unwrap_or_default().into_iter();
            arriving.extend(texts.map(|text| (after, Row::new(origins[new].0, text))));
        }
        arriving.sort_by_key(|&(rows_before, _)| rows_before);
        outline.insert(arriving);
        let (text, slots) = outline.assemble();
        Draft {
            text: resources::patch(text, &self.diff, self.limits, keeps_spelling),
            slots,
            origins,
        }
    }

    /// Returns, by the item of an instance, the rows of its parts, and if it is written out the
    /// comments that its rows had.
    fn patch_rows(
        &self,
        outline: &mut Outline<'_>,
        keeps_spelling: bool,
    ) -> (HashMap<u32, Vec<usize>>, HashMap<u32, String>) {
        let mut followers = HashMap::<_, Vec<_>>::new();
        let mut comments: HashMap<_, _> =
            self.unpacked.values().map(|&item| (item, String::new())).collect();
        for (item, written) in self.document.entities().enumerate() {
            let instance = self.old.instance_of(item);
            let row = &mut outline.rows[self.rows[item]];
            let owner = instance.unwrap_or(item as u32);
            let (Some(top), Some((_, body))) = (self.subjects[owner as usize], &mut row.entity)
            else {
                continue;
            };
            row.is_deleted = self.diff.successors[top].is_none();
            if row.is_deleted {
                if let Some(lines) = comments.get_mut(&owner) {
                    let each = pieces::comments(&body.text, 0).map(|(span, _)| &body.text[span]);
                    lines.extend(
                        each.flat_map(|comment| [&outline.margin, comment, outline.line_end]),
                    );
                }
                continue;
            }
            let splices = match self.subjects[item] {
                Some(old) => self.patch(&written, old, keeps_spelling),
                None => Some(self.rename_stray(&written, top)),
            };
            match splices {
                Some(splices) => {
                    body.text = splices.apply(self.document.tree.source, row.span.clone()).into()
                }
                None => row.entity = None,
            }
            if let Some(instance) = instance {
                followers.entry(instance).or_default().push(self.rows[item]);
            }
        }
        (followers, comments)
    }

    /// The row of a part that does not exist only follows the id of its instance, which was `top`.
    fn rename_stray(&self, written: &WrittenEntity<'_>, top: usize) -> Splices {
        let mut splices = Splices::default();
        let old_id = &self.old.contents.ids[top];
        let new_id =
            self.diff.successors[top].and_then(|new| self.diff.new.contents.ids[new].as_ref());
        if let (Some(old_id), Some(new_id), Some(node)) = (old_id, new_id, written.part)
            && let Some(id) = node.text().filter(|_| old_id != new_id)
        {
            splices.replace(node, spelt(push_text, &id.replacen(&**old_id, new_id, 1)));
        }
        splices
    }

    /// What has become of an old entity, or of its instance if it is a part.
    fn top_now(&self, old: usize) -> Option<usize> {
        let instance = self.old.provenance(old).item as usize;
        self.diff.successors[self.subjects[instance]?]
    }

    /// `None` if the row is that of a part, and has nothing left to say.
    fn patch(
        &self,
        written: &WrittenEntity<'_>,
        old: usize,
        keeps_spelling: bool,
    ) -> Option<Splices> {
        let diff = &self.diff;
        let printer = self.diff.new.printer(self.limits.file_size);
        let mut patch = Patch { diff, printer, keeps_spelling, splices: Splices::default() };
        let new = diff.successors[old].filter(|_| self.old.base(old).is_some());
        let heir = new.map(|new| Heir { old, new, scene: self.old });
        if written.part.is_some() {
            let id = part_id(
                diff.new.contents.ids[self.top_now(old)?].as_ref(),
                self.old.name_in_instance(old),
            );
            if patch.part(written, &id.expect("it was named"), heir, self.is_removed(old)) {
                return None;
            }
        } else if let Some(heir) = heir {
            patch.instance(written, heir);
        } else {
            patch.entity(written, old, diff.successors[old]?);
        }
        Some(patch.splices)
    }

    /// Whether an old part is gone, while its parent is not.
    fn is_removed(&self, old: usize) -> bool {
        let successors = &self.diff.successors;
        successors[old].is_none()
            && self.old.contents.parent(old).is_some_and(|parent| successors[parent].is_some())
    }

    /// By the item of an instance, the rows that its parts need and do not have.
    fn new_parts(&self, outline: &Outline<'_>, keeps_spelling: bool) -> HashMap<u32, Vec<String>> {
        let mut rows = HashMap::<_, Vec<_>>::new();
        if self.old.prefabs.is_empty() {
            return rows;
        }
        let is_changed = self.diff.changed_entities(&self.diff.changes(Sameness::Inherited));
        let mut has_row = vec![false; self.old.contents.len()];
        self.subjects.iter().flatten().for_each(|&old| has_row[old] = true);
        let (tree, _) = syntax::parse(BARE_PART, Limits::DEFAULT, None);
        let bare = WrittenEntity::new(tree.root().expect("it is a value"));
        for old in (0..has_row.len()).filter(|&old| !has_row[old]) {
            if (self.is_removed(old)
                || self.diff.successors[old].is_some_and(|new| is_changed[new]))
                && let Some(splices) = self.patch(&bare, old, keeps_spelling)
            {
                let text = splices.apply(BARE_PART, 0..BARE_PART.len());
                let row = [&outline.margin, &text, ",", outline.line_end].concat();
                rows.entry(self.old.provenance(old).item).or_default().push(row);
            }
        }
        rows
    }

    /// The text of an entity that is new.
    fn print(&self, entity: usize, place: Place, mut writer: Writer<'_>) -> String {
        let scene = self.diff.new;
        if place.is_last {
            let entries = scene
                .held(entity)
                .iter()
                .map(|held| held.entry(scene.printer(self.limits.file_size)));
            writer.entity_on_one_line(&scene.keys(entity), &entries.collect::<Vec<_>>());
        } else {
            scene.write(&mut writer, entity, &Comments::NONE, self.limits.file_size);
        }
        writer.out
    }
}
