//! The handles that a [`SceneInstance`](super::SceneInstance) gives out.
//!
//! A restore to before a spawn or a reload hands the same handles out again, to other entities. So
//! the instance hears of each restore, and holds back the handles that this has undone.

use std::iter::successors;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use vixen_ecs::__dynamic::{Witness, has_given, watch_restores};
use vixen_ecs::{Entity, World};

use super::instance::{DESPAWNED, Placed, Purpose};
use super::origin::{LevelKey, LevelRow, Origin};
use super::root::Root;
use super::roster::Roster;

pub(crate) struct Handles {
    root: Entity,
    pub(crate) placed: Arc<Placed>,
    pub(super) purpose: Purpose,
    /// The first has every handle. None is ever dropped, since slices of them are lent out.
    views: Living,
    shown: AtomicUsize,
}

/// The handles that are good in one state of the world. The others are `Entity::NONE`.
struct Living {
    root: Entity,
    /// `None` if they are those that were placed.
    by_position: Option<Vec<Entity>>,
    /// For a save game that has a root, which is among its entities.
    without_root: Option<Vec<Entity>>,
    next: OnceLock<Box<Living>>,
}

impl Handles {
    pub(super) fn watching(
        world: &mut World,
        root: Entity,
        placed: Arc<Placed>,
        purpose: Purpose,
    ) -> Arc<Self> {
        let views = Living::new(root, &placed, &purpose, |_| true, true);
        let handles = Arc::new(Self { root, placed, purpose, views, shown: AtomicUsize::new(0) });
        watch_restores(world, Arc::<Self>::downgrade(&handles));
        handles
    }

    fn all_views(&self) -> impl Iterator<Item = &Living> {
        successors(Some(&self.views), |view| view.next.get().map(|next| &**next))
    }

    fn view(&self) -> &Living {
        self.all_views().nth(self.shown.load(Relaxed)).unwrap_or(&self.views)
    }

    pub(super) fn roster(&self) -> &Roster {
        match &self.purpose {
            Purpose::Save(roster) => roster,
            Purpose::Level | Purpose::Adopted => self.placed.scene.roster(),
        }
    }

    pub(super) fn root(&self) -> Entity {
        self.view().root
    }

    pub(super) fn by_position(&self) -> &[Entity] {
        self.view().by_position.as_deref().unwrap_or(&self.placed.entities)
    }

    pub(super) fn without_root(&self) -> &[Entity] {
        self.view().without_root.as_deref().unwrap_or(self.by_position())
    }

    /// Whether the handle at a position is that of the scene's entity, or will never be anyone's.
    fn is_good(&self, world: &World, position: usize) -> bool {
        let entity = self.placed.entities[position];
        if !world.contains(entity) {
            return entity.is_none() || entity == DESPAWNED || has_given(world, entity);
        }
        let origin = Origin::of(world, entity);
        let has_its_id = origin.id == self.roster().id(position);
        if let Purpose::Save(_) = self.purpose {
            let has_its_place =
                origin.load == self.placed.load && origin.position == position as u32;
            return has_its_id && (has_its_place || origin.id.is_some());
        }
        let row = LevelRow::of_source(world, entity);
        let row = row.filter(|row| row.level == LevelKey::of(self.placed.load));
        let has_its_row =
            |row: LevelRow| row.position == position as u32 && row.layout == self.roster().layout();
        row.is_some_and(|row| has_its_row(row) || has_its_id && origin.id.is_some())
    }

    fn is_root_good(&self, world: &World) -> bool {
        if let Some(position) = self.placed.entities.iter().position(|&entity| entity == self.root)
        {
            self.is_good(world, position)
        } else if world.contains(self.root) {
            Root::load(world, self.root) == Some(self.placed.load)
        } else {
            self.root.is_none() || has_given(world, self.root)
        }
    }
}

impl Living {
    fn new(
        root: Entity,
        placed: &Placed,
        purpose: &Purpose,
        is_good: impl Fn(usize) -> bool,
        is_root_good: bool,
    ) -> Self {
        let shown = |(position, &entity): (usize, &Entity)| {
            if entity != DESPAWNED && is_good(position) { entity } else { Entity::NONE }
        };
        let all_shown = || placed.entities.iter().enumerate().map(shown);
        let mut view = Self {
            root: if is_root_good { root } else { Entity::NONE },
            by_position: None,
            without_root: None,
            next: OnceLock::new(),
        };
        if !all_shown().eq(placed.entities.iter().copied()) {
            view.by_position = Some(all_shown().collect());
        }
        if matches!(purpose, Purpose::Save(_)) && !root.is_none() {
            let others = all_shown().zip(&placed.entities).filter(|&(_, &entity)| entity != root);
            view.without_root = Some(others.map(|(shown, _)| shown).collect());
        }
        view
    }

    fn is_like(&self, other: &Self) -> bool {
        self.root == other.root && self.by_position == other.by_position
    }
}

impl Witness for Handles {
    fn check(&self, world: &World) -> bool {
        let is_good = |position| self.is_good(world, position);
        let is_root_good = self.is_root_good(world);
        let view = Living::new(self.root, &self.placed, &self.purpose, is_good, is_root_good);
        let index = self.all_views().position(|known| known.is_like(&view)).unwrap_or_else(|| {
            let (index, last) = self.all_views().enumerate().last().expect("there is the first");
            // Only the world that it watches adds one.
            _ = last.next.set(Box::new(view));
            index + 1
        });
        self.shown.store(index, Relaxed);
        index == 0
    }
}
