//! Whether a hook is concerned.
//!
//! `Hooks::watches_*` go by what is registered. `World::is_quiet_*` say whether a change may skip
//! planning: nothing in it is watched, and no outer operation has to be kept informed.

use super::{Event, Hooks};
use crate::component::Stored;
use crate::entity::Entity;
use crate::storage::{
    Attachment, Bundle, BundleInfo, ComponentType, InfoOf, NAME_BUCKETS, Storage, TableId,
    grown_to, name_bucket,
};
use crate::world::{SceneRoot, World};

/// What is known of the watched types, so that most answers take one load.
pub(super) struct Watched {
    /// Marks the `name_bucket` of every type that is watched, or once was.
    buckets: [bool; NAME_BUCKETS],
    /// The watched types that live outside the tables.
    loose: Vec<&'static ComponentType>,
    /// By id, whether a bundle or a table has a watched type, once that is known.
    bundles: Vec<Option<bool>>,
    tables: Vec<Option<bool>>,
}

impl Default for Watched {
    fn default() -> Self {
        let mut buckets = [false; NAME_BUCKETS];
        buckets[name_bucket(SceneRoot::DESCRIPTOR.name)] = true;
        Self { buckets, loose: Vec::new(), bundles: Vec::new(), tables: Vec::new() }
    }
}

impl World {
    #[inline]
    pub(in crate::world) fn is_quiet_bundle<B: Bundle>(&mut self, bundle: InfoOf<B>) -> bool {
        // The buckets clear most bundles without a lookup.
        self.lifecycle.is_idle()
            && !(B::meets(&self.hooks.watched.buckets) && self.hooks.watches_bundle(&bundle))
    }

    /// False for an entity that is not alive.
    #[inline]
    pub(in crate::world) fn is_quiet_entity(&mut self, entity: Entity) -> bool {
        let Some(location) = self.storage.locate(entity) else { return false };
        self.lifecycle.is_idle()
            && !self.hooks.watches_entity(&self.storage, entity, location.table)
    }

    pub(in crate::world) fn is_quiet_change(&self, attachments: &[Attachment]) -> bool {
        !self.is_in_hook()
            && !attachments.iter().any(|attachment| self.hooks.watches_type(attachment.ty))
    }

    pub(in crate::world) fn is_quiet_pair(&self, events: [Event; 2]) -> bool {
        !self.is_in_hook() && !events.into_iter().any(|event| self.hooks.watches_event(event))
    }
}

impl Hooks {
    #[inline]
    pub(in crate::world) fn watches_event(&self, event: Event) -> bool {
        self.count_by_event[event as usize] > 0
    }

    /// A `SceneRoot` is watched even with no hook, as it changes the scene of what lies under it.
    pub(in crate::world) fn watches_type(&self, ty: &'static ComponentType) -> bool {
        ty == ComponentType::of::<SceneRoot>() || self.has_any_for(ty)
    }

    /// Whether the type has a hook of its own.
    pub(in crate::world) fn has_any_for(&self, ty: &ComponentType) -> bool {
        let by_event = self.by_topic.get(ty.id + 1);
        by_event.is_some_and(|by_event| by_event.iter().any(|hooks| !hooks.is_empty()))
    }

    /// Whether the entity, which is in `table`, holds a watched type. Always false with no hooks.
    #[inline]
    pub(in crate::world) fn watches_entity(
        &mut self,
        storage: &Storage,
        entity: Entity,
        table: TableId,
    ) -> bool {
        if self.registered.is_empty() {
            return false;
        }
        let in_table = match self.watched.tables.get(table as usize) {
            Some(&Some(is_watched)) => is_watched,
            _ => self.learn_table(storage, table),
        };
        in_table || self.watched.loose.iter().any(|ty| storage.holds_any(entity, ty))
    }

    #[inline(never)]
    fn watches_bundle(&mut self, bundle: &BundleInfo) -> bool {
        match self.watched.bundles.get(bundle.id) {
            Some(&Some(is_watched)) => is_watched,
            _ => self.learn_bundle(bundle),
        }
    }

    #[cold]
    fn learn_bundle(&mut self, bundle: &BundleInfo) -> bool {
        let is_watched = bundle.types.iter().any(|ty| self.watches_type(ty));
        *grown_to(&mut self.watched.bundles, bundle.id).insert(is_watched)
    }

    #[cold]
    fn learn_table(&mut self, storage: &Storage, table: TableId) -> bool {
        let is_watched = storage.tables()[table].key().types.iter().any(|ty| self.watches_type(ty));
        *grown_to(&mut self.watched.tables, table as usize).insert(is_watched)
    }

    /// Brings [`Watched`] up to date, after a hook of `ty` came or went.
    pub(super) fn reconsider(&mut self, ty: Option<&'static ComponentType>) {
        self.watched.bundles.clear();
        self.watched.tables.clear();
        let Some(ty) = ty else { return };
        self.watched.buckets[name_bucket(ty.name)] = true;
        if ty.role.is_sparse() || ty.key_shape().is_some() {
            self.watched.loose.retain(|other| *other != ty);
            if self.watches_type(ty) {
                self.watched.loose.push(ty);
            }
        }
    }
}
