//! Spawning a prefab from code.

use std::iter::once;

use vixen_ecs::__private::{Plan, queue_spawn};
use vixen_ecs::{Bundle, Commands, Entity, World};

use super::Scene;
use super::instance::{column_of, to_handle, unknowns};
use super::root::Root;
use crate::diagnostic::SceneError;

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
        let (plan, contents) = (self.prefab_plan()?, self.contents());
        let limits =
            Root::of_limits(self.0.limits).map(|it| column_of(once(it), once(plan.lead() as u32)));
        let extra = unknowns(contents).into_iter().chain(limits).collect();
        Ok(contents.batch.instantiate(world, plan, extra, &to_handle, bundle))
    }

    fn prefab_plan(&self) -> Result<&Plan, SceneError> {
        let resolved = &self.0.resolved;
        let make = || {
            let why = match resolved.part_names() {
                _ if resolved.contents.resources.is_some() => {
                    "a prefab cannot have resources; remove them, or use `spawn`".to_owned()
                }
                Ok(parts) => return Ok(Plan::new(&resolved.contents.batch, parts.top)),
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
