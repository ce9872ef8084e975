//! Copying one component, and pasting it on other entities.

use vixen_ecs::__dynamic::{self as ecs, Attachment, Values, walk};
use vixen_ecs::{Entity, World};

use super::history::{Made, Step};
use super::session::Session;
use crate::diagnostic::SceneError;
use crate::live::edit::WorldEdit;

#[derive(Clone)]
pub(super) struct CopiedComponent {
    attachment: Attachment,
    value: Values,
    /// A later copy has a higher one.
    pub(super) number: u64,
}

impl CopiedComponent {
    pub(super) fn remap(&mut self, current: impl Fn(Entity) -> Entity) {
        if let Some(target) = self.attachment.target() {
            self.attachment = Attachment::edge(self.attachment.ty, current(target));
        }
        if let Some(value) = self.value.get_mut(0).reflect_mut() {
            walk::remap_references(value, |target, _, _| current(target));
        }
    }
}

impl<Gesture: Copy + PartialEq> Session<Gesture> {
    pub fn copy_component(&mut self, world: &World, entity: Entity, attachment: Attachment) {
        let Some(value) = ecs::clone_attachment(world, entity, attachment) else { return };
        let number = self.clipboard.component.as_ref().map_or(0, |last| last.number + 1);
        self.clipboard.component = Some(CopiedComponent { attachment, value, number });
    }

    /// What the component that was copied last was to its entity.
    pub fn copied_component(&self) -> Option<Attachment> {
        Some(self.clipboard.component.as_ref()?.attachment)
    }

    /// Gives each of `entities` the copied value as `attachment`, which must be of its type.
    pub fn paste_component(
        &mut self,
        world: &mut World,
        entities: &[Entity],
        attachment: Attachment,
    ) -> Result<Made, SceneError> {
        let copied = self.clipboard.component.as_ref();
        let Some(copied) = copied.filter(|copied| copied.attachment.ty == attachment.ty) else {
            return Err(SceneError::new("copy a component of this type first"));
        };
        let put = |&entity| WorldEdit::Put(entity, attachment, copied.value.clone());
        let puts = entities.iter().map(put).collect();
        self.apply(world, WorldEdit::Several(puts), Step::New)
    }
}
