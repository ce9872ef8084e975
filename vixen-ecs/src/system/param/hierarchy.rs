//! Reading parents and children in systems.

use super::{Frame, RawParam, ReadOnlyParam, SystemParam};
use crate::component::Component;
use crate::entity::Entity;
use crate::opaque::debug_by_name;
use crate::query::{Query, QueryFilter};
use crate::system::claims::Claims;
use crate::world::{Ancestors, Children, Descendants, World};

/// A system parameter that reads the hierarchy. It conflicts with no other, since a system can
/// change the hierarchy only through commands.
///
/// ```
/// # use {bytemuck::Zeroable, vixen_ecs::prelude::*};
/// # #[derive(Clone, Zeroable, Component)] struct Load(u32);
/// # #[derive(Clone, Zeroable, Component)] struct Mass(u32);
/// fn weigh(mut carts: Query<(Entity, &mut Load)>, masses: Query<&Mass>, tree: Hierarchy) {
///     for (cart, load) in &mut carts {
///         load.0 = tree.descendants(cart).filter_map(|it| masses.get(it)).map(|it| it.0).sum();
///     }
/// }
///
/// let mut world = World::new();
/// let [cart, barrel] = [world.spawn(Load(0)), world.spawn(Mass(40))];
/// world.set_parent(barrel, cart)?;
/// world.run(weigh)?;
/// assert_eq!(world.get::<Load>(cart).unwrap().0, 40);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy)]
pub struct Hierarchy<'w>(
    /// Only its slots and its tree are read, which no system can write.
    &'w World,
);

impl<'w> Hierarchy<'w> {
    /// As [`World::parent`].
    #[inline]
    pub fn parent(&self, entity: Entity) -> Option<Entity> {
        self.0.parent(entity)
    }

    /// As [`World::children`].
    #[inline]
    pub fn children(&self, entity: Entity) -> Children<'w> {
        self.0.children(entity)
    }

    /// As [`World::descendants`].
    #[inline]
    pub fn descendants(&self, entity: Entity) -> Descendants<'w> {
        self.0.descendants(entity)
    }

    /// As [`World::ancestors`].
    #[inline]
    pub fn ancestors(&self, entity: Entity) -> Ancestors<'w> {
        self.0.ancestors(entity)
    }

    /// Works out each `Whole` from the entity's `Own`, and from the `Whole` of the nearest match
    /// above it. That is `None` where there is none. It is the fast way to place a tree of transforms.
    ///
    /// ```
    /// # use {bytemuck::Zeroable, vixen_ecs::prelude::*};
    /// # #[derive(Clone, Zeroable, Component)] struct Offset(f32);
    /// # #[derive(Clone, Zeroable, Component)] struct Height(f32);
    /// fn stack(mut nodes: Query<(&Offset, &mut Height)>, tree: Hierarchy) {
    ///     tree.propagate(&mut nodes, |own, above| Height(own.0 + above.map_or(0.0, |above| above.0)));
    /// }
    ///
    /// let mut world = World::new();
    /// let [table, vase] = [0.8, 0.2].map(|offset| world.spawn((Offset(offset), Height(0.0))));
    /// world.set_parent(vase, table)?;
    /// world.run(stack)?;
    /// assert_eq!(world.get::<Height>(vase).unwrap().0, 1.0);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    pub fn propagate<Own: Component, Whole: Component, F: QueryFilter>(
        &self,
        nodes: &mut Query<'_, (&Own, &mut Whole), F>,
        compose: impl FnMut(&Own, Option<&Whole>) -> Whole,
    ) {
        const {
            assert!(
                !F::IS_TIMED,
                "`propagate` would pass over the parents that have not changed; give it a query with no `Added` or `Changed`"
            );
        }
        let tree = &self.0.tree;
        nodes.descend(tree.ancestry(), &tree.descents, compose);
    }

    /// As [`World::scene_of`].
    #[inline]
    pub fn scene_of(&self, entity: Entity) -> Option<Entity> {
        self.0.scene_of(entity)
    }
}

impl SystemParam for Hierarchy<'_> {}
impl ReadOnlyParam for Hierarchy<'_> {}

impl RawParam for Hierarchy<'_> {
    type State = ();
    type Item<'w> = Hierarchy<'w>;

    fn declare(_: &mut Claims) {}

    #[inline]
    unsafe fn fetch<'w>(_: &'w mut (), frame: &mut Frame<'w>) -> Self::Item<'w> {
        Hierarchy(frame.world)
    }
}

debug_by_name!(Hierarchy<'w>);
