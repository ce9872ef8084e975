//! Attaching, reading and detaching the components of one entity.

use std::borrow::Cow;

use super::World;
use super::hooks::Events;
use super::hooks::operation::{Change, Operation};
use crate::component::{Component, DefaultComponent, Key};
use crate::entity::Entity;
use crate::error::{Error, ErrorKind, Phrase};
use crate::storage::{Attachment, Bundle, BundleInfo, InfoOf, Storage, Values, refuse_edges};

/// What a call wants to do with a component.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Intent {
    Add,
    Insert,
    Remove,
}

impl Intent {
    /// What a type must watch for the call to need an operation.
    #[inline]
    pub(super) const fn events(self) -> Events {
        Events::SCOPE.and(match self {
            Self::Add => Change::Attached.events(),
            Self::Insert => Change::Attached.events().and(Change::Overwritten.events()),
            Self::Remove => Change::Detaching.events(),
        })
    }
}

/// The cause, the entity that it lies in, which may be an edge's target, and what is refused.
type Refusal = (ErrorKind, Entity, Option<Attachment>);

/// # Components
impl World {
    /// Attaches a component, or a bundle, as zeroes. No default is ever consulted.
    ///
    /// # Errors
    /// If `entity` is not alive, or has the component already. It then keeps its value.
    #[inline]
    pub fn add<B: Bundle>(&mut self, entity: Entity) -> Result<(), Error> {
        const { refuse_edges::<B>() };
        let info = InfoOf::<B>::get();
        if self.is_quiet(info, Intent::Add.events()) && self.storage.add_zeroed(entity, &info) {
            return Ok(());
        }
        if let Some((name, true)) = self.has_sole(entity, info) {
            return Err(Phrase::PRESENT.of(entity, name));
        }
        self.change(entity, &info.attachments, Intent::Add, &mut |storage| {
            _ = storage.add_zeroed(entity, &info)
        })
    }

    /// Attaches a component with its [declared default](DefaultComponent).
    ///
    /// # Errors
    /// As [`add`](Self::add).
    pub fn add_default<T: Component + DefaultComponent>(
        &mut self,
        entity: Entity,
    ) -> Result<(), Error> {
        self.permit(entity, &[Attachment::of::<T>()], Intent::Add)?;
        self.insert(entity, T::default_value())
    }

    /// Attaches the components of `bundle`, overwriting those that the entity has.
    ///
    /// # Errors
    /// If `entity`, or the target of an [`Edge`](crate::Edge), is not alive.
    #[inline]
    pub fn insert<B: Bundle>(&mut self, entity: Entity, bundle: B) -> Result<(), Error> {
        if B::HAS_EDGE {
            return self.insert_with_edges(entity, bundle);
        }
        let info = InfoOf::<B>::get();
        if !self.contains(entity) {
            let name = info.attachments.first().map_or("()", |first| first.ty.name);
            return Err(Phrase::DEAD_TO_GAIN.of(entity, name));
        }
        if self.is_quiet(info, Intent::Insert.events()) {
            self.storage.insert(entity, info, bundle);
            return Ok(());
        }
        self.insert_with_care(entity, bundle)
    }

    #[cold]
    fn insert_with_care<B: Bundle>(&mut self, entity: Entity, bundle: B) -> Result<(), Error> {
        let info = InfoOf::<B>::get();
        // The old values are dropped last, so that a panic in a `Drop` loses no event.
        let mut bundle = Some(bundle);
        let mut old = None;
        let outcome = self.change(entity, &info.attachments, Intent::Insert, &mut |storage| {
            old = bundle.take().and_then(|bundle| storage.insert(entity, info, bundle));
        });
        drop((bundle, old));
        outcome
    }

    /// As [`Storage::replace`], unless a hook is concerned.
    #[inline(always)]
    pub(crate) fn replace_unheard<B: Bundle>(
        &mut self,
        entity: Entity,
        old: &BundleInfo,
        bundle: B,
    ) -> Result<(), B> {
        let info = InfoOf::<B>::get();
        if B::HAS_EDGE
            || !self.is_quiet(info, Intent::Insert.events())
            || old.types.iter().any(|&ty| self.concerns(ty, Intent::Remove.events()))
        {
            return Err(bundle);
        }
        self.storage.replace(entity, old, info, bundle).map(drop)
    }

    /// Detaches a component, or a whole bundle, and returns it.
    ///
    /// # Errors
    /// If `entity` is not alive, lacks a component of the bundle, or is of a kind that requires one.
    #[inline]
    pub fn remove<B: Bundle>(&mut self, entity: Entity) -> Result<B, Error> {
        const { refuse_edges::<B>() };
        let info = InfoOf::<B>::get();
        if self.is_quiet(info, Intent::Remove.events())
            && let Some(bundle) = self.storage.take(entity, info)
        {
            return Ok(bundle);
        }
        if let Some((name, false)) = self.has_sole(entity, info) {
            return Err(Phrase::MISSING.of(entity, name));
        }
        self.remove_with_care(entity)
    }

    #[cold]
    fn remove_with_care<B: Bundle>(&mut self, entity: Entity) -> Result<B, Error> {
        let info = InfoOf::<B>::get();
        let mut bundle = None;
        self.change(entity, &info.attachments, Intent::Remove, &mut |storage| {
            bundle = storage.take(entity, info)
        })?;
        Ok(bundle.expect("the removal was permitted"))
    }

    /// The entity's `T`, even if it is disabled.
    #[inline]
    pub fn get<T: Component>(&self, entity: Entity) -> Option<&T> {
        self.storage.get(entity)
    }

    /// The entity's `T`, even if it is disabled. This counts as a change, but fires no hook.
    #[inline]
    pub fn get_mut<T: Component>(&mut self, entity: Entity) -> Option<&mut T> {
        self.storage.get_mut(entity)
    }

    /// Whether the entity has `T`, even if it is disabled.
    #[inline]
    pub fn has<T: Component>(&self, entity: Entity) -> bool {
        self.get::<T>(entity).is_some()
    }

    /// The name of a lone component and whether the entity has it, where nothing else can be the
    /// cause of a refusal. Games try calls that fail in every frame.
    #[inline]
    fn has_sole<B: Bundle>(&self, entity: Entity, info: InfoOf<B>) -> Option<(&'static str, bool)> {
        let (name, id) =
            info.sole().filter(|_| self.lifecycle.is_idle() && self.contains(entity))?;
        Some((name, self.storage.holds(entity, id, B::HAS_SPARSE_COMPONENT)))
    }

    /// Checks a change, and makes it through `apply` with its hooks around it.
    #[inline(never)]
    pub(super) fn change(
        &mut self,
        entity: Entity,
        attachments: &[Attachment],
        intent: Intent,
        apply: &mut dyn FnMut(&mut Storage),
    ) -> Result<(), Error> {
        self.permit(entity, attachments, intent)?;
        if attachments.iter().any(|&attachment| self.needs_plan(entity, attachment, intent)) {
            self.operate(|operation| {
                for &attachment in attachments.iter().filter(|_| intent == Intent::Insert) {
                    operation.warn_of_replacing(entity, attachment);
                }
                operation.change(entity, attachments, intent, apply);
            });
        } else {
            apply(&mut self.storage);
        }
        Ok(())
    }

    fn needs_plan(&mut self, entity: Entity, attachment: Attachment, intent: Intent) -> bool {
        let change = self.change_of(entity, attachment, intent);
        if change == Change::Attached && self.storage.displaced_by(entity, attachment).is_some() {
            true
        } else if self.is_in_hook() {
            // The operations around it must learn what comes and goes, and may owe events.
            change != Change::Overwritten || self.concerns(attachment.ty, Events::ALL)
        } else {
            self.concerns(attachment.ty, change.events().and(Events::SCOPE))
        }
    }

    /// Whether attaching or overwriting has to tell a hook of an old value first.
    pub(super) fn is_loss_heard(&mut self, entity: Entity, attachment: Attachment) -> bool {
        self.is_replacing_heard(entity, attachment)
            || self.storage.displaced_by(entity, attachment).is_some()
                && self.concerns(attachment.ty, Change::Detaching.events())
    }

    pub(super) fn is_replacing_heard(&mut self, entity: Entity, attachment: Attachment) -> bool {
        self.concerns(attachment.ty, Change::Replacing.events())
            && self.storage.has(entity, attachment)
    }

    fn change_of(&self, entity: Entity, attachment: Attachment, intent: Intent) -> Change {
        match intent {
            Intent::Remove => Change::Detaching,
            Intent::Insert if self.storage.has(entity, attachment) => Change::Overwritten,
            Intent::Insert | Intent::Add => Change::Attached,
        }
    }

    /// Why the world would refuse.
    pub(super) fn refusal(
        &self,
        entity: Entity,
        attachments: &[Attachment],
        intent: Intent,
    ) -> Option<Refusal> {
        let Some((table, _)) = self.storage.find(entity) else {
            return Some((ErrorKind::NoSuchEntity, entity, attachments.first().copied()));
        };
        attachments.iter().find_map(|&attachment| {
            let kind = match (self.storage.has(entity, attachment), intent) {
                (true, _) if self.is_detaching(entity, attachment) => ErrorKind::Detaching,
                (true, Intent::Add) => ErrorKind::AlreadyPresent,
                (true, Intent::Remove) if table.key().requires(attachment.ty) => {
                    ErrorKind::RequiredByKind
                }
                (true, _) => return None,
                _ if let Some(dead) =
                    attachment.target().filter(|&target| !self.contains(target)) =>
                {
                    return Some((ErrorKind::NoSuchEntity, dead, Some(attachment)));
                }
                (false, Intent::Remove) => ErrorKind::MissingComponent,
                (false, _) if self.is_despawning(entity) => ErrorKind::Despawning,
                (false, _) => return self.refusal_of_new_edge(entity, attachment),
            };
            Some((kind, entity, Some(attachment)))
        })
    }

    fn refusal_of_new_edge(&self, source: Entity, edge: Attachment) -> Option<Refusal> {
        let target = edge.target()?;
        if self.is_despawning(target) {
            return Some((ErrorKind::Despawning, target, Some(edge)));
        }
        let old = self.storage.displaced_by(source, edge)?;
        if self.is_detaching(source, old) {
            Some((ErrorKind::Detaching, source, Some(old)))
        } else {
            None
        }
    }

    pub(super) fn permit(
        &self,
        entity: Entity,
        attachments: &[Attachment],
        intent: Intent,
    ) -> Result<(), Error> {
        let Some((kind, culprit, attachment)) = self.refusal(entity, attachments, intent) else {
            return Ok(());
        };
        let phrase = match (kind, attachment) {
            (_, Some(edge)) if culprit != entity => return Err(of_target(culprit, kind, edge)),
            (ErrorKind::AlreadyPresent, _) => Phrase::PRESENT,
            (ErrorKind::MissingComponent, _) => Phrase::MISSING,
            (ErrorKind::NoSuchEntity, _) if intent == Intent::Remove => Phrase::DEAD_TO_LOSE,
            (ErrorKind::NoSuchEntity, _) | (_, None) => Phrase::DEAD_TO_GAIN,
            (_, Some(attachment)) => return Err(self.rare_refusal(entity, kind, attachment)),
        };
        Err(match attachment {
            Some(keyed) if keyed.ty.is_keyed() => phrase.spelling(entity, keyed),
            other => phrase.of(entity, other.map_or("()", |held| held.ty.name)),
        })
    }

    #[cold]
    fn rare_refusal(&self, entity: Entity, kind: ErrorKind, name: Attachment) -> Error {
        let about = |predicate: String| Error::about(entity, kind, predicate);
        match kind {
            ErrorKind::Despawning => Error::despawning(entity, format_args!("`{name}`")),
            ErrorKind::Detaching => {
                about(format!("is losing its `{name}`; leave it alone until its hooks are done"))
            }
            _ => {
                let kind = self.storage.kind(entity).map_or("", |tag| tag.name);
                about(format!(
                    "is a `{kind}`, which requires `{name}`; disable it, or make it optional in the kind"
                ))
            }
        }
    }
}

#[cold]
fn of_target(target: Entity, kind: ErrorKind, edge: Attachment) -> Error {
    let name = edge.ty.name;
    if kind == ErrorKind::Despawning {
        Error::despawning(target, format_args!("sources of `{name}`"))
    } else {
        Phrase::DEAD.spelling(target, format_args!("be a target of `{name}`"))
    }
}

/// Moves the one value in `held` into storage, and leaves the old one in its place, if any.
pub(super) fn overwrite_or_attach(
    storage: &mut Storage,
    entity: Entity,
    key: Key,
    held: &mut Option<Values>,
) {
    let Some(mut value) = held.take() else { return };
    if storage.add_zeroed_attachment(entity, Attachment { ty: value.component_type(), key }) {
        return storage.fill(Cow::Owned(value), |_| (entity, key));
    }
    storage.exchange(&mut value, entity, key);
    *held = Some(value);
}

impl Operation<'_> {
    /// Makes a permitted change. Detaching fires its hooks first; attaching leaves them planned.
    pub(super) fn change(
        &mut self,
        entity: Entity,
        attachments: &[Attachment],
        intent: Intent,
        apply: &mut dyn FnMut(&mut Storage),
    ) {
        if intent == Intent::Remove {
            self.detach(entity, attachments);
        } else {
            self.remove_displaced(entity, attachments);
            for &attachment in attachments {
                self.plan(entity, attachment, self.world.change_of(entity, attachment, intent));
            }
        }
        self.panic.catch(|| apply(&mut self.world.storage));
        if attachments.contains(&Attachment::of::<super::SceneRoot>()) {
            self.plan_descendants(entity, Change::Rescoped);
            self.world.inherit_below(entity, false);
        }
    }
}
