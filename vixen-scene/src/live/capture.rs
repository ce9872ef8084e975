//! Making a scene from a world.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use vixen_ecs::__dynamic::walk::{self, Trail};
use vixen_ecs::__dynamic::{
    Attachment, Batch, BatchColumn, ComponentType, LeafMut, LeafType, Owner, Shape,
};
use vixen_ecs::{Entity, TypeInfo, World, registry};

use super::id_index::id_of;
use super::origin::{Origin, unknowns_of};
use super::positions::Positions;
use super::root::limits_of;
use super::selection::{self, is_saved};
use super::{Scene, ids};
use crate::contents::{Contents, Ids, file_name, is_of_kind, path_of, reference, remap_column};
use crate::diagnostic::{Diagnostic, SceneError};
use crate::resolve::ReadOptions;

impl ReadOptions {
    /// The options that every scene in `world` could be read with.
    pub(super) fn of(world: &World) -> Self {
        Self { limits: limits_of(world), ..Self::new() }
    }

    /// As [`Scene::capture`], for a reader that has these limits.
    pub fn capture(&self, world: &World, root: Entity) -> Result<Scene, SceneError> {
        self.capture_level(world, selection::under(world, root, Contents::no_resources())?)
    }

    /// As [`Scene::capture_world`], for a reader that has these limits.
    pub fn capture_world(&self, world: &World) -> Result<Scene, SceneError> {
        self.capture_level(world, selection::everything_but_bare_roots(world))
    }

    fn capture_level(&self, world: &World, mut entities: Vec<Entity>) -> Result<Scene, SceneError> {
        order_as_in_file(world, &mut entities);
        let (mut contents, warnings) = copy(world, &entities, None)?;
        let referrers = contents.referrers();
        contents.name_targets(&referrers, |entity| id_of(world, entities[entity]));
        Scene::captured(contents, warnings, self.limits)
    }
}

/// Loaded entities keep the order of their file, and the rest follow.
pub(crate) fn order_as_in_file(world: &World, entities: &mut [Entity]) {
    order_by(world, entities, |entity| {
        let Origin { load, position, .. } = Origin::of(world, entity);
        (load, position)
    });
}

/// Sorts by `place` and then by slot. Siblings then trade places until they stand in the order of
/// their parent's children.
pub(super) fn order_by<Place: Ord>(
    world: &World,
    entities: &mut [Entity],
    place: impl Fn(Entity) -> Place,
) {
    entities.sort_by_cached_key(|&entity| (place(entity), entity));
    let saved = entities.to_vec();
    let saved = Positions::of(&saved);
    let mut siblings = HashMap::new();
    for entity in entities {
        if let Some(parent) = world.parent(*entity) {
            let children = siblings.entry(parent).or_insert_with(|| world.children(parent));
            *entity = children.find(|&child| saved.contains(child)).expect("it is one of them");
        }
    }
}

/// The contents, with only the ids that the world has, and the warnings.
pub(crate) fn copy(
    world: &World,
    entities: &[Entity],
    resources: Option<Contents>,
) -> Result<(Contents, Vec<Diagnostic>), SceneError> {
    let numbered = entities.iter().zip(0..);
    let unknowns =
        numbered.filter_map(|(&entity, at)| Some((at, unknowns_of(world, entity)?.clone())));
    let batch = Batch::capture(world, entities, is_saved);
    let mut contents = Contents { batch, unknowns: unknowns.collect(), ..Contents::default() };
    let mut links = Referrer::new(world, entities, &contents);
    contents.batch.columns.iter_mut().for_each(|column| links.prepare(column, false));
    if let Some(mut resources) = resources {
        resources.batch.columns.iter_mut().for_each(|column| links.prepare(column, true));
        contents.set_resources(resources);
    }
    let Referrer { errors, mut warnings, .. } = links;
    if !errors.is_empty() {
        return Err(SceneError::of_many(errors, 0));
    }
    let mut contents = contents.settle();
    warnings.extend(ids::settle(&mut contents, |position| Origin::of(world, entities[position])));
    Ok((contents, warnings))
}

/// Turns handles into references within the scene.
struct Referrer<'a> {
    world: &'a World,
    entities: &'a [Entity],
    /// For the paths of edges. It is empty if there are none.
    target_ids: Arc<Ids>,
    positions: Positions<'a>,
    kinds: Vec<Option<&'static ComponentType>>,
    errors: Vec<Diagnostic>,
    warnings: Vec<Diagnostic>,
}

impl<'a> Referrer<'a> {
    fn new(world: &'a World, entities: &'a [Entity], contents: &Contents) -> Self {
        let targets = if contents.has_edges() { entities } else { &[] };
        Self {
            world,
            entities,
            target_ids: targets
                .iter()
                .map(|&target| Origin::of(world, target).id.cloned())
                .collect(),
            positions: Positions::of(entities),
            kinds: contents.kinds(),
            errors: Vec::new(),
            warnings: Vec::new(),
        }
    }

    /// Makes a column what a file would give.
    fn prepare(&mut self, column: &mut BatchColumn, is_resource: bool) {
        self.follow_edges(column);
        self.check_foreign_values(column, is_resource);
        match check_name(column.ty(), is_resource) {
            Ok(()) => self.follow(column, is_resource),
            Err(error) => self.errors.push(error),
        }
        zero_skipped(column);
    }

    fn id(&self, holder: usize, is_resource: bool) -> Option<Arc<str>> {
        if is_resource { None } else { Origin::of(self.world, self.entities[holder]).id.cloned() }
    }

    /// It also links them, since in a world every entity is a handle.
    fn check_foreign_values(&mut self, column: &mut BatchColumn, is_resource: bool) {
        let is_foreign = |info: &TypeInfo| matches!(info.shape, Shape::Leaf(LeafType::Foreign(_)));
        if !column.ty().info.is_some_and(|info| walk::can_contain(info, is_foreign)) {
            return;
        }
        let ty = column.ty();
        for (row, &Owner { entity, key, .. }) in column.owners.iter().enumerate() {
            let Some(value) = column.values.get_mut(row).reflect_mut() else { return };
            walk::visit_mut(value, &Trail::START, &mut |value, trail| {
                let Some(LeafMut::Foreign(foreign)) = value.leaf_mut() else { return };
                foreign.link();
                if let Err(why) = foreign.check() {
                    let path = path_of(Attachment { ty, key }, &self.target_ids, trail);
                    let holder = self.id(entity as usize, is_resource);
                    self.errors.push(Diagnostic::error(why).within(holder, path));
                }
            });
        }
    }

    fn follow_edges(&mut self, column: &mut BatchColumn) {
        let name = file_name(column.ty()).unwrap_or_default();
        column.retarget(|source, target| {
            self.positions.get(target).map(reference).unwrap_or_else(|| {
                let holder = self.entities[source];
                let target = described(self.world, target);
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
            let entities = self.entities;
            let id = self.id(index, is_resource);
            let holder = fmt::from_fn(|f| {
                if is_resource {
                    f.write_str("a resource")
                } else {
                    write!(f, "entity {}", entities[index])
                }
            });
            let place = |diagnostic: Diagnostic| diagnostic.within(id.clone(), path);
            let Some(at) = self.positions.get(target) else {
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
