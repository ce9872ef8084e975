//! Spawning a prefab from code.

use std::iter::{once, repeat_n};

use vixen_ecs::__dynamic::{Plan, queue_spawn, show_instance};
use vixen_ecs::{Bundle, Commands, Entity, World};

use super::Scene;
use super::instance::{column_of, to_handle, unknowns};
use super::origin::Stamp;
use super::root::Root;
use super::selection::is_saved;
use crate::contents::Contents;
use crate::diagnostic::SceneError;

pub(super) struct PrefabPlan {
    plan: Plan,
    /// The entities that have nothing to be saved. Each is told that a file gave it, or a save
    /// would leave it out once a hook has given it a transient component.
    empty: Vec<u32>,
    source: Stamp,
}

impl PrefabPlan {
    fn new(prefab: &Contents, top: usize) -> Self {
        let mut is_empty = vec![true; prefab.len()];
        for column in prefab.batch.columns.iter().filter(|column| is_saved(column.ty())) {
            for owner in &column.owners {
                is_empty[owner.entity as usize] = false;
            }
        }
        let empty = (0..prefab.len() as u32).filter(|&entity| is_empty[entity as usize]).collect();
        Self { plan: Plan::new(&prefab.batch, top), empty, source: Stamp::of_a_prefab() }
    }
}

impl Scene {
    /// Spawns a copy of a prefab, gives its top `bundle`, and returns the top.
    ///
    /// Unlike [`spawn`](Self::spawn) it makes no [`SceneRoot`](vixen_ecs::SceneRoot) and gives no
    /// ids. The bundle replaces the prefab's components of the same types, and is in place before
    /// the first hook.
    ///
    /// ```standalone_crate
    /// # use {bytemuck::Zeroable, vixen_ecs::prelude::*};
    /// #[derive(Clone, Copy, Zeroable, Component)]
    /// struct Speed(f32);
    ///
    /// let text = r#"(entities: [(id: "bullet", components: {Speed: 40}), (parent: "bullet")])"#;
    /// let bullet = vixen_scene::Scene::from_ron(text)?;
    /// let mut world = World::new();
    ///
    /// let top = bullet.instantiate(&mut world, Speed(90.0))?;
    /// assert_eq!(world.get::<Speed>(top).unwrap().0, 90.0);
    /// assert_eq!(world.children(top).count(), 1);
    /// # Ok::<(), vixen_scene::SceneError>(())
    /// ```
    ///
    /// # Errors
    /// Unless exactly one of the scene's entities has no parent, or if it has resources. Nothing is spawned then.
    #[inline]
    pub fn instantiate(
        &self,
        world: &mut World,
        bundle: impl Bundle,
    ) -> Result<Entity, SceneError> {
        let PrefabPlan { plan, empty, source } = self.prefab_plan()?;
        let contents = self.contents();
        let mut extra = Vec::from_iter(unknowns(contents));
        if let Some(limits) = Root::of_limits(self.limits()) {
            extra.push(column_of(once(limits), once(plan.lead() as u32)));
        }
        if !empty.is_empty() {
            extra.push(column_of(repeat_n(source.clone(), empty.len()), empty.iter().copied()));
        }
        let top = contents.batch.instantiate(world, plan, extra, &to_handle, bundle);
        show_instance(world, &**self.resolved());
        Ok(top)
    }

    fn prefab_plan(&self) -> Result<&PrefabPlan, SceneError> {
        let resolved = self.resolved();
        let make = || {
            let why = match resolved.part_names() {
                _ if resolved.contents.has_resources_of_its_own() => {
                    "a prefab cannot have resources; remove them, or use `spawn`".to_owned()
                }
                Ok(parts) => return Ok(PrefabPlan::new(&resolved.contents, parts.top)),
                Err(tops) => format!(
                    "a prefab has one entity without a parent, which is its top, but this scene has {tops}; give it one, or use `spawn`"
                ),
            };
            Err(SceneError::new(why).in_file(resolved.file.as_deref()))
        };
        self.0.prefab_plan.get_or_init(make).as_ref().map_err(SceneError::clone)
    }
}

/// Lets a system spawn a prefab through its [`Commands`].
///
/// ```standalone_crate
/// # use {bytemuck::Zeroable, vixen_ecs::prelude::*};
/// use vixen_scene::{Instantiate, Scene};
///
/// #[derive(Clone, Copy, Zeroable, Component)]
/// struct Speed(f32);
///
/// struct Bullet(Scene);
///
/// fn fire(bullet: Res<Bullet>, mut commands: Commands) {
///     commands.instantiate(&bullet.0, Speed(90.0));
/// }
///
/// let mut world = World::new();
/// world.insert_resource(Bullet(Scene::from_ron("(entities: [()])")?));
/// world.run(fire)?;
/// assert_eq!(world.query::<&Speed>().iter().count(), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait Instantiate: sealed::Sealed {
    /// Queues [`Scene::instantiate`], and returns the handle that the top will have.
    fn instantiate(&mut self, prefab: &Scene, bundle: impl Bundle) -> Entity;
}

impl Instantiate for Commands<'_> {
    #[inline]
    fn instantiate(&mut self, prefab: &Scene, bundle: impl Bundle) -> Entity {
        let prefab = prefab.clone();
        queue_spawn(self, move |world| prefab.instantiate(world, bundle))
    }
}

mod sealed {
    pub trait Sealed {}

    impl Sealed for vixen_ecs::Commands<'_> {}
}
