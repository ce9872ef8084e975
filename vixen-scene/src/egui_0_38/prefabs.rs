//! Placing a prefab, making one, and going back to what one says.

use std::collections::HashMap;
use std::path::Path;

use egui::Ui;
use vixen_ecs::__dynamic::{self as ecs, Attachment};
use vixen_ecs::{Entity, World};

use super::component::overwrite;
use super::details::Request;
use super::fields::row;
use super::notice::Notice;
use super::{Inspector, Placing, Step, title};
use crate::editor::{
    Apart, FreshIds, Inherited, OpenLevel, Position, Renamed, Reverted, WorldEdit,
};
use crate::live::origin::Origin;
use crate::{SceneError, SceneFile, id_of};

/// What an instance of the prefab at `file` is called at first.
fn stem(file: &Path) -> String {
    file.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

impl Inspector {
    pub(super) fn level(&mut self) -> &mut OpenLevel {
        self.level.as_mut().expect("only a level editor asks for this")
    }

    fn is_in_prefab(&self) -> bool {
        self.level.as_ref().is_some_and(|level| level.is_prefab)
    }

    /// The parent of a new entity, which in a prefab is its top.
    pub(super) fn home(&self, world: &World) -> Entity {
        world.children(self.root).next().filter(|_| self.is_in_prefab()).unwrap_or(self.root)
    }

    pub(super) fn is_part(&self, world: &World, entity: Entity) -> bool {
        self.instance_of(world, entity) != entity
    }

    /// For an entity that is about to be renamed.
    pub(super) fn part_notice(&self, world: &World, entity: Entity) -> Option<Notice> {
        let text = "Levels name this part by its id. The `rename` command would mend them too.";
        if self.is_in_prefab() && entity != self.home(world) {
            Some(Notice::warning(text))
        } else {
            None
        }
    }

    /// The row that names the shown entity's prefab.
    pub(super) fn prefab(&self, ui: &mut Ui, world: &World, requests: &mut Vec<Request>) {
        let prefab_of = |entity| Some(self.level.as_ref()?.instance_of(world, entity)?.0);
        let Some(prefab) = prefab_of(self.shown()) else { return };
        if self
            .selection
            .iter()
            .all(|&entity| prefab_of(entity).is_some_and(|own| own.path == prefab.path))
        {
            let caption =
                if Origin::of(world, self.shown()).part == 0 { "prefab" } else { "part of" };
            row(ui, caption, "", |ui, _| {
                if ui.button("Open prefab").clicked() {
                    requests.push(Request::OpenPrefab(prefab.file().to_owned()));
                }
                ui.add(egui::Label::new(&*prefab.path).truncate());
            });
        }
    }

    /// What the prefab has and the shown entity lacks.
    pub(super) fn removed(
        &self,
        ui: &mut Ui,
        world: &World,
        inherited: &[Inherited],
        requests: &mut Vec<Request>,
    ) {
        let is_lacking = |inherited: &&Inherited| {
            ecs::attachment(world, self.shown(), inherited.attachment).is_none()
        };
        for Inherited { attachment, .. } in
            inherited.iter().filter(is_lacking).take(super::fields::PAGE)
        {
            ui.separator();
            let name = title(world, *attachment);
            ui.horizontal(|ui| {
                if ui.button(format!("Restore {name}")).clicked() {
                    requests.push(Request::Revert(*attachment, Vec::new()));
                }
                ui.colored_label(ui.visuals().hyperlink_color, "removed")
                    .on_hover_text("The prefab has it.");
            });
        }
    }

    /// Has what lies at `route` follow the prefab again, in each selected entity that has one.
    pub(super) fn revert(&mut self, world: &mut World, attachment: Attachment, route: &[usize]) {
        let reverting = |&entity: &Entity| {
            let all = self.level.as_ref()?.inherited(world, entity)?;
            let inherited = all.into_iter().find(|given| given.attachment == attachment)?;
            let put = match ecs::attachment(world, entity, attachment) {
                Some(_) => overwrite(world, entity, attachment, route, inherited.at(route)?)?,
                None => WorldEdit::Put(entity, attachment, inherited.value),
            };
            Some([put, WorldEdit::put(entity, Reverted::with(world, entity, attachment, route))])
        };
        let edits = self.selection.iter().filter_map(reverting).flatten().collect();
        self.apply(world, WorldEdit::Several(edits), Step::New);
    }

    /// Adds an instance of the prefab at `file`.
    pub(super) fn place(&mut self, world: &mut World, file: &Path) -> Result<(), SceneError> {
        let root = self.root;
        let prefab = self.level().prefab(world, file)?;
        let id = FreshIds::under(world, root).like(&stem(file));
        let parent = self.home(world);
        let top = self.level().instances.place(world, prefab, parent, &id);
        self.note_arrival(vec![top]);
        if let Some(edit) = self.placement(world, top, Placing::InView(top)) {
            self.apply(world, edit, Step::Last);
        }
        Ok(())
    }

    /// Saves the selection as a prefab at `path`, and makes it the first instance of that.
    /// Undoing this leaves the file.
    pub(super) fn make_prefab(&mut self, world: &mut World, path: &Path) -> Result<(), SceneError> {
        let file = SceneFile::new_with(path, self.level().options())?;
        let tops = self.selected_tops(world);
        let (top, step) = match tops[..] {
            [] => return Err(SceneError::new("select the entities that the prefab is to hold")),
            _ if tops.iter().any(|&top| self.is_part(world, top)) => {
                return Err(SceneError::new(
                    "a part belongs to its instance; select that, or open its prefab",
                ));
            }
            [top] => (top, Step::New),
            _ => (self.group(world, &tops), Step::Last),
        };
        match self.extract(world, top, &file, path) {
            Ok(edit) => _ = self.apply(world, edit, step),
            Err(error) => {
                if step == Step::Last {
                    self.cancel(world);
                    self.select_all(tops);
                }
                return Err(error);
            }
        }
        self.level().watch_prefabs();
        Ok(())
    }

    /// Puts `members` under a new entity, since a prefab has one top.
    fn group(&mut self, world: &mut World, members: &[Entity]) -> Entity {
        self.apply(world, WorldEdit::create(self.root), Step::New);
        let group = self.shown();
        if let Some(edit) = self.placement(world, group, Placing::Among(members)) {
            self.apply(world, edit, Step::Last);
        }
        let position = Position { before: members[0], ..Position::of(world, members[0]) };
        self.move_to(world, &[group], position, Step::Last);
        self.move_to(world, members, Position::last_under(group), Step::Last);
        group
    }

    /// Writes the tree at `top` as the empty `file`. Returns the edit that makes the tree an
    /// instance: its entities stay as they are, and so do the references to them.
    fn extract(
        &mut self,
        world: &mut World,
        top: Entity,
        file: &SceneFile,
        path: &Path,
    ) -> Result<WorldEdit, SceneError> {
        let mut clip = self.clip(world, &[top]);
        clip.name_all(&stem(path));
        let originals = clip.originals.clone();
        let Apart { world: mut apart, root, copies, instances } = clip.apart(file)?;
        if let Some(edit) = self.placement(world, copies[0], Placing::AtOrigin(top)) {
            edit.make(&mut apart, &mut Renamed::new()).map_err(SceneError::new)?;
        }
        let synced = file.synced_with(&instances, &apart, root)?;
        synced.file.write(path)?;

        let prefab = self.level().prefab(world, path)?;
        let mark = self.level().instances.add(prefab.clone());
        let id = id_of(world, top)
            .map_or_else(|| FreshIds::under(world, self.root).like(&stem(path)), Into::into);
        let original: HashMap<_, _> = copies.into_iter().zip(originals).collect();
        let members = synced.placed.iter().flat_map(|placed| placed.entities.iter().enumerate());
        let join = |(position, copy)| {
            WorldEdit::put(original[copy], prefab.source(position, mark, Some(&id)))
        };
        Ok(WorldEdit::Several(members.map(join).collect()))
    }
}
