//! Making a scene from a world.

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::sync::Arc;

use vixen_ecs::__private::walk::{self, Trail};
use vixen_ecs::__private::{
    self as ecs, Attachment, Batch, BatchColumn, ComponentType, Leaf, LeafType, Owner, Shape,
};
use vixen_ecs::{Entity, IncludeDisabled, SceneRoot, TypeInfo, With, World, registry};

use super::game::{order_of, resources_of};
use super::origin::{Marks, Origin, id_of, unknowns_of};
use super::root::limits_of;
use super::{Scene, ids};
use crate::contents::{
    Contents, Ids, file_name, is_of_kind, path_of, reference, reflected, remap_column,
};
use crate::diagnostic::{Diagnostic, Limits, SceneError};
use crate::resolve::{ReadOptions, Resolved};

impl ReadOptions {
    /// The options that every scene in `world` could be read with.
    pub(super) fn of(world: &World) -> Self {
        Self { limits: limits_of(world), ..Self::new() }
    }

    /// As [`Scene::capture`], for a reader that has these limits.
    pub fn capture(&self, world: &World, root: Entity) -> Result<Scene, SceneError> {
        finish(world, &mut under(world, root)?, None, self.limits)
    }

    /// As [`Scene::capture_world`], for a reader that has these limits.
    pub fn capture_world(&self, world: &World) -> Result<Scene, SceneError> {
        finish(world, &mut everything(world, None), None, self.limits)
    }

    /// As [`Scene::capture_game`], for a reader that has these limits.
    pub fn capture_game(&self, world: &World) -> Result<Scene, SceneError> {
        let resources = resources_of(world, registry().resources());
        finish(world, &mut everything(world, Some(&resources)), Some(resources), self.limits)
    }
}

/// The descendants of `root`, each parent before its children.
pub(super) fn under(world: &World, root: Entity) -> Result<Vec<Entity>, SceneError> {
    if !world.contains(root) {
        return Err(SceneError::new(format_args!(
            "cannot capture under entity {root}, which is not alive"
        )));
    }
    Ok(world.descendants(root).collect())
}

fn everything(world: &World, resources: Option<&Contents>) -> Vec<Entity> {
    let roots = world.query::<Entity>().filtered::<(With<SceneRoot>, IncludeDisabled)>();
    let mut left_out: HashSet<_> = roots.iter().filter(|&root| is_bare(world, root)).collect();
    for column in resources.iter().flat_map(|it| &it.batch.columns) {
        walk::references(reflected(column, 0), |target, _| _ = left_out.remove(&target));
    }
    if !left_out.is_empty() {
        for_each_reference(world, |_, _, target| _ = left_out.remove(&target));
    }
    ecs::live_entities(world).filter(|entity| !left_out.contains(entity)).collect()
}

fn is_saved(ty: &ComponentType) -> bool {
    ty.info.is_some() || ty.kind().is_some()
}

fn is_bare(world: &World, root: Entity) -> bool {
    let mut attachments = Vec::new();
    ecs::attachments(world, root, &mut attachments);
    world.parent(root).is_none()
        && world.is_active::<SceneRoot>(root)
        && attachments.iter().filter(|attachment| is_saved(attachment.ty)).count() == 1
        && unknowns_of(world, root).is_none()
}

/// Calls `visit` with the holder, the component and the target of each reference and of each edge
/// in the world that a file could hold.
pub(crate) fn for_each_reference(world: &World, mut visit: impl FnMut(Entity, Attachment, Entity)) {
    let (mut attachments, mut can_refer) = (Vec::new(), HashMap::new());
    for entity in ecs::live_entities(world) {
        ecs::attachments(world, entity, &mut attachments);
        for attachment in attachments.drain(..) {
            let ty = attachment.ty;
            if let Some(target) = attachment.target().filter(|_| is_saved(ty)) {
                visit(entity, attachment, target);
            }
            if *can_refer
                .entry(ty)
                .or_insert_with(|| ty.info.is_some_and(walk::can_refer_to_entities))
                && let Some(value) = ecs::reflected(world, entity, attachment)
            {
                walk::references(value, |target, _| visit(entity, attachment, target));
            }
        }
    }
}

/// Loaded entities keep the order of their file and the rest follow by slot, except that
/// siblings trade places until they stand in the order of their parent's children.
fn order_as_in_file(world: &World, entities: &mut [Entity]) {
    entities.sort_by_cached_key(|&entity| {
        let Origin { load, position, .. } = Origin::of(world, entity);
        (load, position, entity)
    });
    let mut siblings = HashMap::new();
    for entity in entities {
        if let Some(parent) = world.parent(*entity) {
            let children = siblings.entry(parent).or_insert_with(|| world.children(parent));
            *entity = children.next().expect("all siblings are saved");
        }
    }
}

/// With `resources` it is a save game, and so has the order too.
fn finish(
    world: &World,
    entities: &mut [Entity],
    resources: Option<Contents>,
    limits: Limits,
) -> Result<Scene, SceneError> {
    let is_game = resources.is_some();
    let (mut contents, warnings) = copy(world, entities, resources)?;
    contents.order = (is_game && entities.len() > 1).then(|| order_of(world, entities));
    let referrers = contents.referrers();
    contents.name_targets(&referrers, |entity| id_of(world, entities[entity]));
    contents.check_limits(limits)?;
    Ok(Scene::new(Arc::new(Resolved::flat(contents)), warnings, limits, Marks::None))
}

/// The contents, with only the ids that the world has, and the warnings. It puts `entities` in the
/// order that they have in the contents.
pub(super) fn copy(
    world: &World,
    entities: &mut [Entity],
    resources: Option<Contents>,
) -> Result<(Contents, Vec<Diagnostic>), SceneError> {
    order_as_in_file(world, entities);
    let unknowns = entities
        .iter()
        .zip(0..)
        .filter_map(|(&it, at)| Some((at, unknowns_of(world, it)?.clone())));
    let batch = Batch::capture(world, entities, is_saved);
    let mut contents = Contents { batch, unknowns: unknowns.collect(), ..Contents::default() };
    let mut links = Links::new(world, entities, &contents);
    contents.batch.columns.iter_mut().for_each(|column| links.prepare(column, false));
    if let Some(mut resources) = resources {
        resources.batch.columns.iter_mut().for_each(|column| links.prepare(column, true));
        contents.set_resources(resources);
    }
    let Links { origins, errors, mut warnings, .. } = links;
    if !errors.is_empty() {
        return Err(SceneError::of_many(errors, 0));
    }
    let mut contents = contents.settle();
    warnings.extend(ids::settle(&mut contents, &origins));
    Ok((contents, warnings))
}

/// Turns handles into references within the scene.
struct Links<'a> {
    world: &'a World,
    entities: &'a [Entity],
    origins: Vec<Origin<'a>>,
    /// For the paths of edges. It is empty if there are none.
    target_ids: Arc<Ids>,
    positions: HashMap<Entity, u32>,
    kinds: Vec<Option<&'static ComponentType>>,
    errors: Vec<Diagnostic>,
    warnings: Vec<Diagnostic>,
}

impl<'a> Links<'a> {
    fn new(world: &'a World, entities: &'a [Entity], contents: &Contents) -> Self {
        let targets = if contents.has_edges() { entities } else { &[] };
        Self {
            world,
            entities,
            origins: entities.iter().map(|&entity| Origin::of(world, entity)).collect(),
            target_ids: targets.iter().map(|&it| Origin::of(world, it).id.cloned()).collect(),
            positions: entities.iter().copied().zip(0..).collect(),
            kinds: contents.kinds(),
            errors: Vec::new(),
            warnings: Vec::new(),
        }
    }

    /// Makes a column what a file would give.
    fn prepare(&mut self, column: &mut BatchColumn, is_resource: bool) {
        self.follow_edges(column);
        match check_name(column.ty(), is_resource) {
            Ok(()) => self.follow(column, is_resource),
            Err(error) => self.errors.push(error),
        }
        zero_skipped(column);
        self.check_foreign_values(column, is_resource);
    }

    fn id(&self, holder: usize, is_resource: bool) -> Option<Arc<str>> {
        if is_resource { None } else { self.origins[holder].id.cloned() }
    }

    fn check_foreign_values(&mut self, column: &BatchColumn, is_resource: bool) {
        let is_foreign = |info: &TypeInfo| matches!(info.shape, Shape::Leaf(LeafType::Foreign(_)));
        if !column.ty().info.is_some_and(|info| walk::can_contain(info, is_foreign)) {
            return;
        }
        for (row, &Owner { entity, key, .. }) in column.owners.iter().enumerate() {
            walk::visit(reflected(column, row), &Trail::START, &mut |value, trail| {
                if let Some(Leaf::Foreign(foreign)) = value.leaf()
                    && let Err(why) = foreign.check()
                {
                    let path =
                        path_of(Attachment { ty: column.ty(), key }, &self.target_ids, trail);
                    self.errors.push(
                        Diagnostic::error(why).within(self.id(entity as usize, is_resource), path),
                    );
                }
            });
        }
    }

    fn follow_edges(&mut self, column: &mut BatchColumn) {
        let name = file_name(column.ty()).unwrap_or_default();
        column.retarget(|source, target| {
            self.positions.get(&target).copied().map(reference).unwrap_or_else(|| {
                let (holder, target) = (self.entities[source], described(self.world, target));
                let warning = Diagnostic::warning(format_args!(
                    "entity {holder} has an edge to {target}, which is not being saved, so the edge is left out"
                ));
                self.warnings.push(warning.within(self.id(source, false), name));
                Entity::NONE
            })
        });
    }

    fn follow(&mut self, column: &mut BatchColumn, is_resource: bool) {
        remap_column(column, &self.target_ids.clone(), |target, kind, index, path| {
            let (id, entities) = (self.id(index, is_resource), self.entities);
            let holder = fmt::from_fn(|f| {
                if is_resource {
                    f.write_str("a resource")
                } else {
                    write!(f, "entity {}", entities[index])
                }
            });
            let place = |diagnostic: Diagnostic| diagnostic.within(id.clone(), path);
            let Some(&at) = self.positions.get(&target) else {
                if self.world.contains(target) {
                    let target = described(self.world, target);
                    self.warnings.push(place(Diagnostic::warning(format_args!(
                        "{holder} refers to {target}, which is not being saved, so the reference is written as `None`"
                    ))));
                }
                return Entity::NONE;
            };
            if let Some(kind) = kind.filter(|&kind| !is_of_kind(self.kinds[at as usize], kind)) {
                self.errors.push(place(Diagnostic::error(format_args!(
                    "{holder} has a handle to {target}, which is not a `{}`; is it of another world?", kind.name
                ))));
            }
            reference(at)
        });
    }
}

/// Its handle, and its id if it has one.
fn described(world: &World, entity: Entity) -> String {
    id_of(world, entity).map_or_else(|| entity.to_string(), |id| format!("{entity} ({id:?})"))
}

/// Refuses a type unless the reader will know it, and no other, by its name.
fn check_name(ty: &ComponentType, is_resource: bool) -> Result<(), Diagnostic> {
    let name = file_name(ty).ok_or_else(|| {
        let type_name = ty.type_name;
        Diagnostic::error(format_args!("`{type_name}` is generic, so it has no name in files; add `register_component!({type_name}, \"Name\");`"))
    })?;
    let found = if is_resource {
        registry().resource(name)
    } else if ty.kind().is_some() {
        registry().kind(name)
    } else {
        registry().get(name)
    };
    found.map(drop).map_err(Diagnostic::error)
}

fn zero_skipped(column: &mut BatchColumn) {
    if column.ty().info.is_some_and(|info| walk::can_contain(info, |info| info.skips)) {
        for row in 0..column.values.len() {
            if let Some(value) = column.values.get_mut(row).reflect_mut() {
                walk::visit_mut(value, &Trail::START, &mut |value, _| value.zero_skipped());
            }
        }
    }
}
