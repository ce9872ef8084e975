//! Writing one component into an image, where that leaves its other words and its references as they are.

use std::ops::Range;

use vixen_ecs::__dynamic::AnyComponent;
use vixen_ecs::Entity;

use super::images::Images;
use super::imaging::{Draft, Place, Reference};
use crate::net::UnitId;
use crate::net::image::parts;
use crate::net::scalars::Scalars;
use crate::net::types::TYPES;
use crate::net::words::WordWriter;

/// Each of its patches gives `None` if the image must be made anew instead.
pub(super) struct Patcher<'p> {
    pub(super) images: &'p mut Images,
    pub(super) draft: &'p mut Draft,
}

impl Patcher<'_> {
    /// The unit of an entity, and where its image has the component whose type has this index.
    #[inline]
    fn find(&self, holder: Entity, index: usize) -> Option<(UnitId, Range<usize>)> {
        let unit = TYPES.unit_of(holder);
        let image = &self.images.units.get(unit as usize)?.words;
        Some((unit, parts(image).find(|part| part.index == index)?.value))
    }

    #[inline]
    pub(super) fn packed(
        &mut self,
        holder: Entity,
        index: usize,
        scalars: &Scalars,
        packed: &[u8],
    ) -> Option<()> {
        let (unit, place) = self.find(holder, index)?;
        self.draft.words.clear();
        self.draft.words.extend(scalars.words(packed));
        self.images.patch(unit, place, &self.draft.words);
        Some(())
    }

    #[inline]
    pub(super) fn value(
        &mut self,
        holder: Entity,
        index: usize,
        value: &dyn AnyComponent,
    ) -> Option<()> {
        let (unit, place) = self.find(holder, index)?;
        self.draft.clear();
        let Draft { words, references, .. } = self.draft;
        let refer = |target, position| {
            references.push(Reference { target, place: Place::Word(place.start + position) });
            true
        };
        WordWriter { words, refer }.value(value.reflect()?, &TYPES.all[index].outline).ok()?;

        let is_its_own =
            |old: &&Reference| matches!(old.place, Place::Word(word) if place.contains(&word));
        let old = self.images.units[unit as usize].references.iter().filter(is_its_own);
        let fits = words.len() == place.len() && old.eq(&*references);
        fits.then(|| self.images.patch(unit, place, words))
    }
}
