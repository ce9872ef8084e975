//! Putting a save game into a world.

use std::collections::BTreeMap;
use std::iter::once;
use std::sync::Arc;

use bytemuck::Zeroable;
use vixen_ecs::__dynamic::{
    self as ecs, BatchColumn, Carried, ComponentType, DerivedEvent, PortableLog, Values,
    derived_events, next_load,
};
use vixen_ecs::{Entity, SceneRoot, World, registry};

use super::{Record, ids, order};
use crate::contents::Contents;
use crate::live::id_index::IdIndex;
use crate::live::instance::{Placed, Purpose, column_of, to_handle, unknowns};
use crate::live::namesakes::LateNaming;
use crate::live::resources::{
    exchange_unknown_resources, forget_unknown_resources, info_of, insert_resource, with_handles,
};
use crate::live::root::Root;
use crate::live::roster::{Givers, Roster, SavedRun, layout_of};
use crate::live::{Scene, SceneInstance};

impl Scene {
    pub(in crate::live) fn spawn_save(&self, world: &mut World) -> SceneInstance {
        let contents = self.contents();
        let load = next_load(world);
        // Each of its levels gets one of these if it is adopted.
        for _ in Record::of(contents).into_iter().flat_map(|record| &record.levels) {
            next_load(world);
        }
        let roster = self.0.save_roster.get_or_init(|| Arc::new(roster_of(contents)));

        let sources = (0..self.len()).map(roster.sources(load));
        let mut extra = vec![column_of(sources, 0..self.len() as u32)];
        extra.extend(unknowns(contents));
        extra.extend(late_namings(world, contents, roster));
        let roots = contents.column(ComponentType::of::<SceneRoot>());
        let first_root = roots.and_then(|roots| roots.owners.first()).map(|owner| owner.entity);
        if let Some(limits) = Root::of_limits(self.limits()).filter(|_| !self.is_empty()) {
            extra.push(column_of(once(limits), once(first_root.unwrap_or(0))));
        }
        let prepare = |world: &mut World, handles: &[Entity]| {
            IdIndex::note(world, handles);
            replace_resources(world, contents, handles);
            ecs::replace_events(world, events_of(contents, handles));
        };
        let entities =
            contents.batch.spawn_game(world, self.level_plan(), extra, &to_handle, prepare);
        // This comes after the hooks, which may add components and so move rows.
        if let Some(order) = &contents.order {
            order::restore(world, order, &entities);
        }

        let root = first_root.map_or(Entity::NONE, |position| entities[position as usize]);
        let placed = Placed { scene: self.clone(), entities, load };
        SceneInstance::new(world, root, placed, Purpose::Save(roster.clone()))
    }
}

fn roster_of(save: &Contents) -> Roster {
    let ids = Vec::from_iter(save.ids.iter().map(ids::in_world));
    let layout = layout_of(ids.iter().map(Option::as_ref));
    let givers = match Record::of(save) {
        Some(record) if record.layout == layout => Givers::Several(runs_of(record)),
        // Every entity then counts as given, so that none is left out of the next save.
        _ => Givers::Itself,
    };
    let has_namesakes =
        ids.iter().zip(&save.ids).any(|(own, written)| own.is_some() && own != written);
    let roster = Roster::new(ids, Vec::new(), None, givers);
    if has_namesakes { roster.preferring(ids::firsts(save)) } else { roster }
}

/// Positions from an edited save may name other entities, or none.
fn late_namings(world: &mut World, save: &Contents, roster: &Roster) -> Option<BatchColumn> {
    let record = Record::of(save).filter(|record| record.layout == roster.layout())?;
    let exists = |position: &&u32| (**position as usize) < save.ids.len();
    let date = |&position| (position, LateNaming(next_load(world)));
    let namings = BTreeMap::from_iter(record.namesakes.iter().filter(exists).map(date));
    let column = column_of(namings.values().copied(), namings.keys().copied());
    if namings.is_empty() { None } else { Some(column) }
}

fn runs_of(record: &Record) -> Vec<SavedRun> {
    let mut runs = Vec::new();
    for (level, index) in record.levels.iter().zip(1..) {
        for &(in_save, in_level, count) in &level.rows {
            runs.push(SavedRun { in_save, in_level, count, level: index, layout: level.layout });
        }
    }
    runs.sort_by_key(|run| run.in_save);
    runs
}

fn replace_resources(world: &mut World, save: &Contents, handles: &[Entity]) {
    let names = Record::of(save).into_iter().flat_map(|record| &record.absent);
    let absent = Vec::from_iter(names.filter_map(|name| registry().find_resource(name)?.ok()));
    let resources = save.resources();
    let knows = |ty| {
        resources.column(ty).is_some() || absent.iter().any(|info| info.component_type() == ty)
    };
    ecs::load_states(world, knows, |world| {
        for info in &absent {
            ecs::put_resource(world, info, None);
        }
        for column in &resources.batch.columns {
            if !info_of(column.ty()).is_save_entry() {
                insert_resource(world, column, handles);
            }
        }
    });
    forget_unknown_resources(world);
    exchange_unknown_resources(world, Contents::no_resources(), resources);
}

fn events_of(save: &Contents, handles: &[Entity]) -> Vec<PortableLog> {
    let log_of = |&event: &&'static DerivedEvent| {
        let mut names = once(&event.name).chain(event.aliases);
        let places = names.find_map(|&name| Record::of(save)?.events.get(name));
        let list = match save.resources().column((event.list_type)()) {
            Some(column) => with_handles(column, handles),
            None if places.is_some() => {
                let mut empty = Values::new((event.list_type)());
                empty.push_zeroed();
                empty
            }
            None => return None,
        };
        let places = places.cloned().unwrap_or_else(Zeroable::zeroed);
        Some(PortableLog { events: Carried::Derived(event, list), places })
    };
    derived_events().iter().filter_map(log_of).collect()
}
