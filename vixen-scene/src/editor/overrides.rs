//! Which fields of an instance are overridden, and taking an override back.
//!
//! `sync` keeps an override that the text has, even when its value is the prefab's again. So an
//! entity carries a list of what was reverted, and that is taken out of the text first.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use bytemuck::Zeroable;
use vixen_ecs::__dynamic::{Attachment, ComponentType, Values, path, walk};
use vixen_ecs::{Entity, IncludeDisabled, Opt, Reflect, World};

use super::level::OpenLevel;
use crate::contents::{ByEntity, file_name, target};
use crate::diagnostic::SceneError;
use crate::document::{Document, Outline, Splices, WrittenEntity};
use crate::file::{SceneFile, marks_of};
use crate::live::origin::{Origin, identity_component};
use crate::live::root::Root;
use crate::resolve::{Removals, Resolved, set_route};
use crate::syntax::{Node, pieces};

/// The mark and the part of an entity, which last through an undo as its handle does not.
type Member = (u32, u32);

fn member_of(world: &World, entity: Entity) -> Member {
    let Origin { mark, part, .. } = Origin::of(world, entity);
    (mark, part)
}

/// A piece of what an entity holds.
#[derive(Clone, PartialEq)]
struct Spot {
    ty: &'static ComponentType,
    /// The key of an isotope, or the member that an edge leads to. `None` stands for all.
    key: Option<u64>,
    route: Vec<usize>,
}

impl Spot {
    fn new(attachment: Attachment, route: &[usize], member: impl Fn(Entity) -> Member) -> Self {
        let end = attachment.target().map(member);
        let key =
            end.map_or(attachment.key, |(mark, part)| u64::from(mark) << 32 | u64::from(part));
        Self { ty: attachment.ty, key: Some(key), route: route.to_vec() }
    }

    fn overlaps(&self, other: &Self) -> bool {
        self.ty == other.ty
            && self.key.zip(other.key).is_none_or(|(own, other)| own == other)
            && self.route.iter().zip(&other.route).all(|(own, other)| own == other)
    }
}

/// What the text overrides.
#[derive(Default)]
pub(super) struct Written(HashMap<Member, Vec<Spot>>);

/// The overrides that an entity has had taken back.
#[derive(Clone, Zeroable)]
pub(crate) struct Reverted(Opt<Arc<[Spot]>>);

identity_component!(Reverted);

impl Reverted {
    fn of(world: &World, entity: Entity) -> &[Spot] {
        world
            .get::<Self>(entity)
            .and_then(|reverted| reverted.0.as_ref())
            .map_or(&[], |spots| spots)
    }

    /// The entity's list, with more in it.
    pub(crate) fn with(world: &World, entity: Entity, value: Attachment, route: &[usize]) -> Self {
        let spot = Spot::new(value, route, |end| member_of(world, end));
        let others = Self::of(world, entity).iter().filter(|&other| *other != spot);
        Self(Opt::Some(others.chain([&spot]).cloned().collect()))
    }
}

/// One value that a prefab gives an entity, with its references leading into that instance.
pub(crate) struct Inherited {
    pub(crate) attachment: Attachment,
    pub(crate) value: Values,
    /// The routes into it that the text overrides.
    written: Vec<Vec<usize>>,
}

impl Inherited {
    pub(crate) fn at(&self, route: &[usize]) -> Option<&dyn Reflect> {
        path::follow(self.value.get(0).reflect()?, route)
    }

    /// Whether `piece`, which lies at `route`, would be saved as an override, or holds one.
    pub(crate) fn is_overridden(&self, piece: &dyn Reflect, route: &[usize]) -> bool {
        let differs = |own| walk::first_difference(own, piece, &|a, b| a == b).is_some();
        self.at(route).is_some_and(differs)
            || self
                .written
                .iter()
                .any(|written| written.starts_with(route) || route.starts_with(written))
    }
}

impl OpenLevel {
    /// What the prefab gives an instance or a part.
    pub(crate) fn inherited(&self, world: &World, entity: Entity) -> Option<Vec<Inherited>> {
        let (prefab, top) = self.instance_of(world, entity)?;
        let (mark, part) = member_of(world, entity);
        let members = [top].into_iter().chain(world.descendants(top)).filter_map(|member| {
            let (own_mark, part) = member_of(world, member);
            if own_mark == mark { Some((prefab.position(part), member)) } else { None }
        });
        let handles: HashMap<_, _> = members.collect();
        let reverted = Reverted::of(world, entity);
        let written = self.written.0.get(&(mark, part)).into_iter().flatten();
        let written = written.filter(|spot| !reverted.iter().any(|taken| taken.overlaps(spot)));

        let mut all = Vec::new();
        let columns = &prefab.resolved.contents.batch.columns;
        for column in columns.iter().filter(|column| column.ty().kind().is_none()) {
            for row in crate::contents::rows_of(&column.owners, prefab.position(part) as u32) {
                let mut own = column.select([row]);
                own.remap(|reference| handles.get(&target(reference)).copied().unwrap_or_default());
                let Some(owner) = own.owners.first() else { continue };
                let attachment = Attachment { ty: column.ty(), key: owner.key };
                let whole = Spot::new(attachment, &[], |end| member_of(world, end));
                let written = written.clone().filter(|spot| spot.overlaps(&whole));
                let written = written.map(|spot| spot.route.clone()).collect();
                all.push(Inherited { attachment, value: own.values, written });
            }
        }
        all.sort_by_key(|inherited| file_name(inherited.attachment.ty));
        Some(all)
    }
}

/// The rows of a text that follow a prefab.
struct Heirs<'a> {
    scene: ByEntity<'a>,
    members: Vec<Member>,
    subjects: Vec<Option<usize>>,
}

impl<'a> Heirs<'a> {
    fn new(file: &SceneFile, scene: &'a Resolved) -> Self {
        let marks = marks_of(&file.slots(scene));
        let members =
            (0..scene.contents.len()).map(|entity| marks.origin(scene.provenance(entity)));
        let members = members.collect();
        let subjects = scene.subjects();
        Self { scene: ByEntity::new(&scene.contents), members, subjects }
    }

    /// The member that a row is about, and what each entry of its `components` and of its `set` is.
    fn spots(
        &self,
        item: usize,
        row: &WrittenEntity<'_>,
    ) -> Option<(Member, [Vec<Option<Spot>>; 2])> {
        let entity = self.subjects[item].filter(|_| row.inherits())?;
        let whole = |(key, _)| {
            let ty = row.component_named(key)?.component_type();
            Some(Spot { ty, key: None, route: Vec::new() })
        };
        let piece = |(key, _)| {
            let (name, route) = set_route(key, |name| Some(self.scene.named(entity, name)?.1))?;
            let (attachment, _) = self.scene.named(entity, &name)?;
            Some(Spot::new(attachment, &route, |end| self.members[target(end)]))
        };
        let spots = [row.entries().map(whole).collect(), row.sets().map(piece).collect()];
        Some((self.members[entity], spots))
    }
}

impl SceneFile {
    fn at_current_revision(&self) -> Result<Cow<'_, Self>, SceneError> {
        Ok(self.migrated()?.map_or(Cow::Borrowed(self), Cow::Owned))
    }

    pub(super) fn written_overrides(
        &self,
        world: &World,
        root: Entity,
    ) -> Result<Written, SceneError> {
        let pinned = Root::prefabs(world, root);
        if pinned.is_empty() {
            return Ok(Written::default());
        }
        let file = self.at_current_revision()?;
        let document = Document::parse(file.source(), file.options.limits)?;
        let scene = file.salvage(&document, Removals::Ignored, &pinned)?;
        let heirs = Heirs::new(&file, &scene);
        let rows =
            document.entities().enumerate().filter_map(|(item, row)| heirs.spots(item, &row));
        let flat = |spots: [Vec<_>; 2]| spots.into_iter().flatten().flatten().collect();
        Ok(Written(rows.map(|(member, spots)| (member, flat(spots))).collect()))
    }

    /// The file without the overrides that were reverted. `sync` writes again whatever else they held.
    pub(super) fn without_reverted(
        &self,
        world: &World,
        root: Entity,
    ) -> Result<Cow<'_, Self>, SceneError> {
        let holders = world.query::<(Entity, &Reverted)>().filtered::<IncludeDisabled>();
        let reverted: HashMap<_, _> = holders
            .iter()
            .map(|(holder, _)| (member_of(world, holder), Reverted::of(world, holder)))
            .collect();
        if reverted.is_empty() {
            return Ok(Cow::Borrowed(self));
        }
        let file = self.at_current_revision()?;
        let document = Document::parse(file.source(), file.options.limits)?;
        let scene = file.salvage(&document, Removals::Ignored, &Root::prefabs(world, root))?;
        let heirs = Heirs::new(&file, &scene);
        let mut splices = Splices::default();
        let mut emptied = HashSet::new();
        for (item, row) in document.entities().enumerate() {
            let Some((member, spots)) = heirs.spots(item, &row) else { continue };
            let Some(reverted) = reverted.get(&member) else { continue };
            let is_gone = |spot: Option<Spot>| {
                spot.is_some_and(|written| reverted.iter().any(|own| own.overlaps(&written)))
            };
            let gone = spots.map(|spots| spots.into_iter().map(is_gone).collect());
            if take_out(&row, gone, &mut splices) {
                emptied.insert(item);
            }
        }
        let slots = file.slots(&scene);
        let edited = file.with_splices(splices)?;
        let document = Document::parse(edited.source(), edited.options.limits)?;
        let Some(list) = document.list() else { return Ok(Cow::Borrowed(self)) };
        let mut outline = Outline::new(list, &slots);
        let rows = outline.rows.iter_mut().filter(|row| row.entity.is_some() && !row.is_deleted);
        rows.enumerate()
            .filter(|(item, _)| emptied.contains(item))
            .for_each(|(_, row)| row.entity = None);
        let (text, slots) = outline.assemble();
        Ok(Cow::Owned(Self { slots: Some(slots), ..edited.with_text(text) }))
    }
}

/// Takes entries out of a row's `components` and `set`, and each of those with its last entry.
/// Returns whether that leaves the row of a part with nothing to say.
fn take_out(row: &WrittenEntity<'_>, gone: [Vec<bool>; 2], splices: &mut Splices) -> bool {
    let has_comments = |node: Node<'_>| pieces::has_comments(node.source());
    let mut emptied = Vec::new();
    for (key, gone) in ["components", "set"].into_iter().zip(gone) {
        match row.node.entry(key).and_then(Node::implicit_some).filter(|_| gone.contains(&true)) {
            Some(group) if gone.contains(&false) || has_comments(group) => {
                splices.regroup(group, |index| gone[index], Vec::new())
            }
            Some(_) => emptied.push(key),
            None => {}
        }
    }
    let is_emptied = |key: Node<'_>| key.name().is_some_and(|name| emptied.contains(&name));
    let keys: Vec<_> = row.node.labels().map(is_emptied).collect();
    splices.regroup(row.node, |index| keys[index], Vec::new());
    row.part.is_some()
        && keys.len() > 1
        && keys.len() == emptied.len() + 1
        && !has_comments(row.node)
}
