//! Attaching and detaching for many entities at once.

use super::World;
use super::components::Intent;
use crate::entity::Entity;
use crate::query::{QueryFilter, refuse_timed};
use crate::storage::{Bundle, BundleInfo, Direction, InfoOf, TableId, refuse_edges};
use crate::unwind::FirstPanic;

/// # Bulk operations
///
/// These choose entities as a query does, so they pass over what is disabled unless `F` has
/// `IncludeDisabled`. Where no hook or sparse component is involved, whole tables move at once.
impl World {
    /// Attaches zeroes to every entity that passes `F`, and returns how many that was.
    /// It passes over those that [`add`](Self::add) would refuse.
    ///
    /// ```
    /// # use {bytemuck::Zeroable, vixen_ecs::prelude::*};
    /// # #[derive(Clone, Zeroable, Component)] struct Position(f32);
    /// # #[derive(Clone, Zeroable, Component)] struct Force(f32);
    /// let mut world = World::new();
    /// world.spawn_zeroed::<Position>(1000);
    /// assert_eq!(world.add_all::<Force, With<Position>>(), 1000);
    /// assert_eq!(world.remove_all::<Force, ()>(), 1000);
    /// ```
    pub fn add_all<B: Bundle, F: QueryFilter>(&mut self) -> usize {
        const { refuse_edges::<B>() };
        const { refuse_timed::<F>() };
        self.change_all::<B, F>(Direction::Attach)
    }

    /// Drops the component of every entity that passes `F`, and returns how many that was.
    /// It passes over those that [`remove`](Self::remove) would refuse.
    pub fn remove_all<B: Bundle, F: QueryFilter>(&mut self) -> usize {
        const { refuse_edges::<B>() };
        const { refuse_timed::<F>() };
        self.change_all::<B, F>(Direction::Detach)
    }

    fn change_all<B: Bundle, F: QueryFilter>(&mut self, direction: Direction) -> usize {
        let info = InfoOf::<B>::get();
        let bundle = &*info;
        let is_quiet = self.is_quiet(info, intent_of(direction).events());
        let moves_tables = is_quiet && !bundle.has_sparse_component();
        let query = self.query::<Entity>().filtered::<F>();
        if moves_tables && let Some(tables) = query.whole_tables() {
            self.move_tables(tables.to_vec(), bundle, direction, F::SEES_DISABLED)
        } else {
            self.change_each(query.iter().collect(), bundle, direction, F::SEES_DISABLED, is_quiet)
        }
    }

    fn move_tables(
        &mut self,
        mut tables: Vec<TableId>,
        bundle: &BundleInfo,
        direction: Direction,
        sees_disabled: bool,
    ) -> usize {
        let all = self.storage.tables();
        tables.retain(|&id| {
            sees_disabled || !all[id].key().off.iter().any(|ty| bundle.types.contains(ty))
        });
        let mut panic = FirstPanic::default();
        let moved = tables
            .iter()
            .filter_map(|&id| panic.catch(|| self.storage.move_table(id, direction, bundle)));
        let count = moved.sum();
        panic.resume();
        count
    }

    fn change_each(
        &mut self,
        entities: Vec<Entity>,
        bundle: &BundleInfo,
        direction: Direction,
        sees_disabled: bool,
        is_quiet: bool,
    ) -> usize {
        let intent = intent_of(direction);
        self.operate(|operation| {
            let mut count = 0;
            for entity in entities {
                let world = &mut *operation.world;
                let is_off =
                    |&attachment| world.storage.is_switched_on(entity, attachment) == Some(false);
                if world.refusal(entity, &bundle.attachments, intent).is_some()
                    || !sees_disabled && bundle.attachments.iter().any(is_off)
                {
                    continue;
                }
                let attachments = if is_quiet { &[][..] } else { &bundle.attachments };
                operation.change(entity, attachments, intent, &mut |storage| match direction {
                    Direction::Attach => _ = storage.add_zeroed(entity, bundle),
                    Direction::Detach => storage.discard(entity, bundle),
                });
                if direction == Direction::Detach {
                    operation.run();
                }
                count += 1;
            }
            count
        })
    }
}

fn intent_of(direction: Direction) -> Intent {
    if direction == Direction::Attach { Intent::Add } else { Intent::Remove }
}
