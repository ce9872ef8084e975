//! Making a save game from a world.

use std::collections::BTreeMap;

use bytemuck::Zeroable;
use vixen_ecs::__dynamic::{self as ecs, Carried, PortableLog, Stranded, Values, walk};
use vixen_ecs::{Entity, List, World, registry};

use super::{Record, SavedLevel, ids, order};
use crate::binary::snapshot::expect_distinct;
use crate::contents::Contents;
use crate::diagnostic::{Diagnostic, SceneError};
use crate::live::namesakes::LateNaming;
use crate::live::origin::{LevelRow, Origin, Rank};
use crate::live::resources::{column_of_one, resources_of};
use crate::live::roster::layout_of;
use crate::live::{Scene, capture, selection};
use crate::resolve::ReadOptions;

impl ReadOptions {
    /// As [`Scene::capture_game`], for a reader that has these limits.
    pub fn capture_game(&self, world: &World) -> Result<Scene, SceneError> {
        let mut record = Record::zeroed();
        let mut resources =
            resources_of(world, registry().resources().filter(|info| !info.is_of_a_state()));
        resources.batch.columns.extend(ecs::saved_states(world).map(column_of_one));
        let of_the_game = registry().resources().filter(|info| !info.is_built_in());
        for info in of_the_game.filter(|info| ecs::resource(world, info).is_none()) {
            record.absent.push(info.name().into());
        }
        let (logs, stranded) = ecs::unread_events(world);
        for log in logs {
            expect_distinct(&log.places.readers)?;
            add_events(log, &mut resources, &mut record);
        }

        let mut entities = selection::everything(world, &resources);
        capture::order_by(world, &mut entities, |entity| Rank::of(world, entity));
        record.layout = layout_of(entities.iter().map(|&entity| Origin::of(world, entity).id));
        record.levels = levels_of(world, &entities);
        record.namesakes = namesakes_of(world, &entities);
        resources.batch.columns.push(column_of_one(Values::one(record)));

        let (mut contents, mut warnings) = capture::copy(world, &entities, Some(resources))?;
        warnings.extend(stranded.into_iter().map(not_saved));
        if entities.len() > 1 {
            contents.order = Some(order::capture(world, &entities));
        }
        ids::mark(&mut contents, world, &entities);
        Scene::captured(contents, warnings, self.limits)
    }
}

fn add_events(log: PortableLog, resources: &mut Contents, record: &mut Record) {
    let Carried::Derived(event, list) = log.events else { return };
    let waiting = list.get(0).reflect().expect("an event that derives is reflected");
    let is_empty = walk::child(waiting, 0).form() == 0;
    if !is_empty || !log.places.readers.is_empty() {
        record.events.insert(event.name.into(), log.places);
    }
    // With no list, the save still opens once the type is gone.
    if !is_empty {
        resources.batch.columns.push(column_of_one(list));
    }
}

fn not_saved(Stranded { name, count }: Stranded) -> Diagnostic {
    Diagnostic::warning(format_args!(
        "{count} of the events of the type `{name}` are unread, and are not saved; derive `Event` for it"
    ))
}

fn namesakes_of(world: &World, entities: &[Entity]) -> List<u32> {
    let mut named = Vec::new();
    for (&entity, position) in entities.iter().zip(0..) {
        named.extend(world.get::<LateNaming>(entity).map(|&naming| (naming, position)));
    }
    named.sort_unstable();
    named.into_iter().map(|(_, position)| position).collect()
}

/// The oldest comes first.
fn levels_of(world: &World, entities: &[Entity]) -> List<SavedLevel> {
    let mut levels = BTreeMap::new();
    for (&entity, position) in entities.iter().zip(0..) {
        if let Some(row) = LevelRow::of(world, entity) {
            let key = (row.level.seniority(), row.level.load);
            levels.entry(key).or_insert_with(SavedLevel::zeroed).add(position, row);
        }
    }
    levels.into_values().collect()
}

impl SavedLevel {
    fn add(&mut self, position: u32, row: LevelRow) {
        if row.position != LevelRow::ROOT {
            self.layout = row.layout;
        }
        match self.rows.last_mut() {
            Some((in_save, in_level, count))
                if *in_save + *count == position
                    && in_level.checked_add(*count) == Some(row.position) =>
            {
                *count += 1;
            }
            _ => self.rows.push((position, row.position, 1)),
        }
    }
}
