//! Making a file say what a world holds, by changing as little of it as possible.
//!
//! Each entity carries a mark that says which row of the text it is. The rows of deleted entities
//! are remembered, so one that comes back finds its text and its place.

mod order;
mod patch;
mod warnings;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use vixen_ecs::__private::next_load;
use vixen_ecs::{Entity, World};

use super::SceneFile;
use crate::contents::{ByEntity, Diff};
use crate::diagnostic::{Diagnostic, SceneError, Source};
use crate::document::{Comments, Document, Outline, Row, Slot, Splices, Writer};
use crate::resolve::{self, Keep};
use crate::scene::origin::Origin;
use crate::scene::{Scene, capture};
use order::{Place, Placing};
use patch::Patch;

impl SceneFile {
    /// The scene that the text says, read with this file's options. After changing what it
    /// spawns, [`sync`](Self::sync) brings the text up to date.
    ///
    /// # Errors
    /// If the text has errors.
    pub fn scene(&self) -> Result<Scene, SceneError> {
        let scene = self.options.load(self.source())?;
        let written = self.slots(scene.len()).into_iter().filter(|slot| slot.deleted.is_none());
        Ok(Scene { marks: written.map(|slot| slot.mark).collect(), ..scene })
    }

    /// Makes the text say what lies under `root`, which is usually where [`scene`](Self::scene)
    /// was spawned. It changes only the bytes that it must, so with no edit it changes none.
    ///
    /// A component that is new or changed gets every field, and those that did not change keep
    /// their spelling. Comments follow their entity through a rename, a new parent, and a delete
    /// that is undone. An entity that needs an id is given one, in the world too.
    ///
    /// It returns a warning for each reference that was cut.
    ///
    /// ```standalone_crate
    /// # use {bytemuck::Zeroable, vixen_ecs::prelude::*};
    /// #[derive(Clone, Zeroable, Component)]
    /// struct Light { intensity: f32, range: f32 }
    ///
    /// let text = r#"(entities: [(id: "lamp", components: {Light: (intensity: 1e3, range: 4)})]) // dim"#;
    /// let mut file = vixen_scene::SceneFile::from_ron(text);
    /// let mut world = World::new();
    /// let level = file.scene()?.spawn(&mut world);
    ///
    /// world.get_mut::<Light>(level.entity("lamp").unwrap()).unwrap().range = 2.5;
    /// file.sync(&mut world, level.root())?;
    /// assert_eq!(file.text(), text.replace("range: 4", "range: 2.5"));
    /// # Ok::<(), vixen_scene::SceneError>(())
    /// ```
    ///
    /// # Errors
    /// If the text has errors, and as [`Scene::capture`] under this file's
    /// limits. Neither the text nor the world is changed then.
    pub fn sync(&mut self, world: &mut World, root: Entity) -> Result<Vec<Diagnostic>, SceneError> {
        let (document, old) = self.load(self.source(), Keep::Document)?;
        let in_tree_order = capture::under(world, root)?;
        let mut entities = in_tree_order.clone();
        let captured = capture::capture(world, &mut entities, self.options.limits)
            .map_err(|error| error.in_file(self.path.as_deref()))?;
        let marks: Vec<_> = entities.iter().map(|&entity| Origin::of(world, entity).mark).collect();
        let slots = self.slots(old.len());

        // What is diffed is the text with its list of entities, and with those that are back.
        let prepared = prepare(&document, &slots, &marks, entities.is_empty());
        let (document, old, slots) = match &prepared {
            None => (document, old, &slots),
            Some((text, slots)) => {
                let document =
                    Document::parse(Source { text, ..self.source() }, self.options.limits)?;
                let old = resolve::salvage(&document.tree, document.entities(), self.options);
                (document, old, slots)
            }
        };
        if document.list().is_none() {
            return Ok(Vec::new());
        }
        let (old, new) = (ByEntity::new(&old), ByEntity::new(&captured.contents));
        let plan = Plan::new(
            pair(&old, &new, slots, &marks),
            &document,
            slots,
            &entities,
            &in_tree_order,
            self.options.limits.file_size,
        );

        // A changed value can give the brackets around it another meaning. It is then printed whole.
        let mut draft = plan.draft(true);
        if !self.reads_as(&draft, &new)? {
            draft = plan.draft(false);
            if !self.reads_as(&draft, &new)? {
                return Err(self.refuse(Diagnostic::error(
                    "Vixen could not make the text say what the world holds; report it as a bug",
                )));
            }
        }
        let mut warnings = captured.warnings().to_vec();
        warnings.extend(warnings::of(&plan.diff, world, &entities));
        let file = self.path.as_deref().map(Arc::from);
        warnings.iter_mut().for_each(|warning| warning.file = file.clone());
        draft.stamp(world, &entities, &new);
        (self.text, self.slots) = (draft.text, Some(draft.slots));
        Ok(warnings)
    }

    /// The slots of a text that has so many entities.
    fn slots(&self, count: usize) -> Vec<Slot> {
        let slot = |mark| Slot { mark, lines_above: 0, deleted: None };
        self.slots.clone().unwrap_or_else(|| (self.first_mark..).take(count).map(slot).collect())
    }

    /// Whether the draft loads as `wanted`.
    fn reads_as(&self, draft: &Draft, wanted: &ByEntity<'_>) -> Result<bool, SceneError> {
        self.check_size(draft.text.len())?;
        let source = Source { text: &draft.text, ..self.source() };
        let Ok((_, loaded)) = self.load(source, Keep::Contents) else { return Ok(false) };
        let loaded = ByEntity::new(&loaded);
        let diff = Diff::new(&loaded, wanted);
        Ok(loaded.contents.len() == draft.order.len()
            && draft
                .order
                .iter()
                .enumerate()
                .all(|(position, &entity)| diff.is_unchanged(position, entity)))
    }
}

/// The text and its slots, if deleted entities are back or there is no list to put any in.
fn prepare(
    document: &Document<'_>,
    slots: &[Slot],
    marks: &[u32],
    is_empty: bool,
) -> Option<(String, Vec<Slot>)> {
    let Some(list) = document.list() else {
        let (mut splices, source) = (Splices::default(), document.tree.source);
        splices.append(document.tree.root()?, vec!["entities: []".to_owned()]);
        return (!is_empty).then(|| (splices.apply(source, 0..source.len()), Vec::new()));
    };
    let marks: HashSet<_> = marks.iter().collect();
    slots.iter().find(|slot| slot.deleted.is_some() && marks.contains(&slot.mark))?;
    let mut outline = Outline::new(list, slots);
    for row in &mut outline.rows {
        row.is_deleted &= row.entity.as_ref().is_none_or(|(mark, _)| !marks.contains(mark));
    }
    Some(outline.assemble())
}

fn pair<'a>(
    old: &'a ByEntity<'a>,
    new: &'a ByEntity<'a>,
    slots: &[Slot],
    marks: &[u32],
) -> Diff<'a> {
    let written: Vec<_> = slots.iter().filter(|slot| slot.deleted.is_none()).collect();
    let mut diff = Diff::new(old, new);
    diff.pair_by(|old| Some(written[old].mark), |new| Some(marks[new]));
    let came_from_here = diff.successors.iter().any(Option::is_some);
    diff.pair_by_id();
    if !came_from_here {
        diff.pair_by_likeness();
    }
    diff
}

/// What is to become of each row of the text, and where each entity of the world is to go.
struct Plan<'a> {
    diff: Diff<'a>,
    document: &'a Document<'a>,
    slots: &'a [Slot],
    /// The row of each old entity.
    rows: Vec<usize>,
    /// The new entities, in the order that they are to have.
    places: Vec<(usize, Place)>,
    room: u64,
}

/// A text that is yet to be checked.
struct Draft {
    text: String,
    slots: Vec<Slot>,
    /// The new entities, in the order of the text.
    order: Vec<usize>,
}

impl<'a> Plan<'a> {
    fn new(
        diff: Diff<'a>,
        document: &'a Document<'a>,
        slots: &'a [Slot],
        entities: &[Entity],
        in_tree_order: &[Entity],
        room: u64,
    ) -> Self {
        let rows: Vec<_> = (0..slots.len()).filter(|&row| slots[row].deleted.is_none()).collect();
        let ranks: HashMap<_, usize> = in_tree_order.iter().copied().zip(0..).collect();
        let mut by_rank: Vec<_> = (0..entities.len()).collect();
        by_rank.sort_by_cached_key(|&new| ranks[&entities[new]]);
        let parent_in = |scene: &ByEntity<'_>, entity: usize| {
            Some(scene.contents.batch.entities[entity].parent? as usize)
        };
        let placing = |&new: &usize| {
            let (old, parent) = (diff.predecessors[new], parent_in(diff.new, new));
            let old_parent = old.and_then(|old| parent_in(diff.old, old));
            Placing {
                parent: parent.map(|parent| ranks[&entities[parent]]),
                row: old.map(|old| rows[old]),
                has_new_parent: old_parent.map(|parent| diff.successors[parent])
                    != parent.map(Some),
            }
        };
        let places = order::arrange(&by_rank.iter().map(placing).collect::<Vec<_>>());
        let mut places: Vec<_> = by_rank.into_iter().zip(places).collect();
        places.sort_by_key(|(_, place)| (place.rows_before, !place.stays));
        Self { diff, document, slots, rows, places, room }
    }

    fn draft(&self, keeps_spelling: bool) -> Draft {
        let (diff, printer) = (&self.diff, self.diff.new.printer(self.room));
        let mut outline = Outline::new(self.document.list().expect("it was prepared"), self.slots);
        for (old, written) in self.document.entities().enumerate() {
            let (row, successor) = (&mut outline.rows[self.rows[old]], diff.successors[old]);
            row.is_deleted = successor.is_none();
            if let (Some(new), Some((_, body))) = (successor, &mut row.entity) {
                let mut patch =
                    Patch { diff, printer, keeps_spelling, splices: Splices::default() };
                patch.entity(&written, old, new);
                body.text = patch.splices.apply(self.document.tree.source, row.span.clone()).into();
            }
        }
        let mut next_mark = self.slots.iter().map(|slot| slot.mark).max();
        let mut arriving = Vec::new();
        for &(new, place) in self.places.iter().filter(|(_, place)| !place.stays) {
            let row = match diff.predecessors[new] {
                Some(old) => outline.rows[self.rows[old]].take_entity(),
                None => {
                    let mark = next_mark.insert(next_mark.map_or(1, |mark| mark + 1));
                    Row::new(
                        *mark,
                        self.print(new, place, Writer::at(&outline.margin, outline.line_end)),
                    )
                }
            };
            arriving.push((place.rows_before, row));
        }
        outline.insert(arriving);
        let (text, slots) = outline.assemble();
        Draft { text, slots, order: self.places.iter().map(|&(new, _)| new).collect() }
    }

    /// The text of an entity that is new.
    fn print(&self, entity: usize, place: Place, mut writer: Writer<'_>) -> String {
        let scene = self.diff.new;
        if place.is_last {
            let entries = scene
                .held(entity)
                .iter()
                .map(|held| patch::entry_of(held, scene.printer(self.room)));
            writer.entity_on_one_line(&scene.keys(entity), &entries.collect::<Vec<_>>());
        } else {
            scene.write(&mut writer, entity, &Comments::NONE, self.room);
        }
        writer.out
    }
}

impl Draft {
    /// Tells each entity its id and its place in the text, as loading it would.
    fn stamp(&self, world: &mut World, entities: &[Entity], scene: &ByEntity<'_>) {
        let first_load = entities.iter().map(|&entity| Origin::of(world, entity).load).min();
        let load = first_load
            .filter(|&load| load != Origin::UNLOADED.load)
            .unwrap_or_else(|| next_load(world));
        let marks = self.slots.iter().filter(|slot| slot.deleted.is_none()).map(|slot| slot.mark);
        for ((&index, mark), position) in self.order.iter().zip(marks).zip(0..) {
            let origin =
                Origin { id: scene.contents.ids[index].clone().into(), load, position, mark };
            if *Origin::of(world, entities[index]) != origin {
                // Only an entity that a hook is despawning refuses.
                _ = world.insert(entities[index], origin);
            }
        }
    }
}
