//! Making the image of a unit, and taking out of one what a client may not see.

use std::ops::Range;

use vixen_ecs::__dynamic::{self as ecs, AnyComponent, Attachment};
use vixen_ecs::{Entity, World};

use super::images::Images;
use crate::net::image::{Part, first_word};
use crate::net::types::{TYPES, WireType, is_replicated};
use crate::net::words::WordWriter;

#[derive(Clone, PartialEq)]
pub(super) struct Reference {
    pub(super) target: Entity,
    pub(super) place: Place,
}

/// Where a reference is in its image.
#[derive(Clone, PartialEq)]
pub(super) enum Place {
    /// Its target is sent to no client.
    Nowhere,
    Word(usize),
    /// It is the target of the edge that has these words.
    Edge(Range<usize>),
}

#[derive(Default)]
pub(super) struct Draft {
    pub(super) words: Vec<u64>,
    pub(super) references: Vec<Reference>,
    held: Vec<Attachment>,
    /// An event may tell of a death.
    is_of_events: bool,
}

impl Draft {
    pub(super) fn clear(&mut self) {
        self.words.clear();
        self.references.clear();
    }

    /// Lists its replicated components, and says whether it has any.
    pub(super) fn finds_components(&mut self, world: &World, entity: Entity) -> bool {
        self.held.clear();
        ecs::attachments(world, entity, &mut self.held);
        self.held.retain(|held| is_replicated(held.ty));
        !self.held.is_empty()
    }

    fn writer<'d>(
        &'d mut self,
        images: &'d Images,
    ) -> WordWriter<'d, impl FnMut(Entity, usize) -> bool> {
        let Self { words, references, is_of_events, .. } = self;
        let refer = |target, position| {
            let is_sent = images.has(target) || *is_of_events && images.lost.contains(&target);
            references.push(Reference {
                target,
                place: if is_sent { Place::Word(position) } else { Place::Nowhere },
            });
            is_sent
        };
        WordWriter { words, refer }
    }

    pub(super) fn of_entity(
        &mut self,
        world: &World,
        entity: Entity,
        images: &Images,
    ) -> Result<(), String> {
        self.words.push(first_word(entity, ecs::state_of(world, entity).unwrap_or_default()));
        self.writer(images).reference(world.parent(entity).unwrap_or_default());
        self.finds_components(world, entity);
        // Edges keep their order.
        self.held.sort_by_key(|held| TYPES.index_of_component(held.ty));
        for position in 0..self.held.len() {
            let held = self.held[position];
            let index = TYPES.index_of_component(held.ty).ok_or_else(|| {
                let name = held.ty.type_name;
                format!("`{name}` is generic, so it has no name; add `register_component!({name}, \"Name\");`")
            })?;
            if let Some(target) = held.target().filter(|&target| !images.has(target)) {
                self.references.push(Reference { target, place: Place::Nowhere });
                continue;
            }
            let start = self.words.len();
            self.words.push(0);
            self.words.extend(Some(held.key).filter(|_| held.ty.is_keyed()));
            self.value(
                index,
                ecs::attachment(world, entity, held).expect("it was listed"),
                images,
            )?;
            let is_on = ecs::is_switched_on(world, entity, held) != Some(false);
            self.words[start] = Part::header(self.words.len() - start - 1, index, is_on);
            let place = Place::Edge(start..self.words.len());
            self.references.extend(held.target().map(|target| Reference { target, place }));
        }
        Ok(())
    }

    /// For a resource, or for the list of a tick's events. Each is an image of one part.
    pub(super) fn of_one(
        &mut self,
        index: usize,
        value: &dyn AnyComponent,
        images: &Images,
    ) -> Result<(), String> {
        self.words.extend([0, 0, 0]);
        let start = self.words.len();
        self.value(index, value, images)?;
        self.words[start - 1] = Part::header(self.words.len() - start, index, true);
        Ok(())
    }

    pub(super) fn of_events(
        index: usize,
        events: &dyn AnyComponent,
        images: &Images,
    ) -> Result<Self, String> {
        let mut draft = Self { is_of_events: true, ..Self::default() };
        draft.of_one(index, events, images).map(|()| draft)
    }

    fn value(
        &mut self,
        index: usize,
        value: &dyn AnyComponent,
        images: &Images,
    ) -> Result<(), String> {
        let WireType { name, outline, .. } = &TYPES.all[index];
        let value = value.reflect().expect("a replicated type is reflected");
        let outcome = self.writer(images).value(value, outline);
        outcome.map_err(|why| format!("a value of `{name}` cannot be sent: {why}"))
    }
}

/// The image without its references to what is not visible, if it has any.
#[inline]
pub(super) fn veiled(
    words: &[u64],
    references: &[Reference],
    is_visible: impl Fn(Entity) -> bool,
) -> Option<Vec<u64>> {
    let hidden = references
        .iter()
        .filter(|reference| reference.place != Place::Nowhere && !is_visible(reference.target));
    hidden.clone().next()?;
    let mut blanked = words.to_vec();
    let mut edges = Vec::new();
    for reference in hidden {
        match &reference.place {
            Place::Word(position) => blanked[*position] = 0,
            Place::Edge(edge) => edges.push(edge),
            Place::Nowhere => {}
        }
    }
    let mut veiled = Vec::new();
    let mut start = 0;
    for edge in edges {
        veiled.extend_from_slice(&blanked[start..edge.start]);
        start = edge.end;
    }
    veiled.extend_from_slice(&blanked[start..]);
    Some(veiled)
}
