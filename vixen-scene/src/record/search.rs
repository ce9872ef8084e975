//! Finding an entity in a recording, also one that has been despawned.

use vixen_ecs::__dynamic::ComponentType;
use vixen_ecs::Entity;

use super::Recording;
use super::playhead::Playhead;
use crate::binary::container::push_text;
use crate::binary::delta::patches;
use crate::binary::snapshot::probe::Probe;
use crate::live::entity_with_id;
use crate::live::origin::Stamp;
use crate::live::snapshot::RECORDED;
use crate::live::source_file::SourceEntity;

impl Recording {
    /// The last entity in the recording to have had this id, even if it has been despawned.
    pub fn entity_with_id(&self, id: &str) -> Option<Entity> {
        let tape = &self.tape;
        let mut written = Vec::new();
        push_text(&mut written, id);
        let stamps = ComponentType::of::<Stamp>().name;
        let mut playhead = Playhead::at_end(tape);
        let mut may_be_there = true;
        loop {
            if may_be_there
                && let Ok(world) = tape.world(&playhead.state)
                && let Some(entity) = entity_with_id(&world, id)
            {
                return Some(entity);
            }
            let delta = playhead.back(tape)?.delta();
            may_be_there = patches(delta).any(|patch| {
                let mut pieces = playhead.state.0[patch.section].windows(written.len());
                let (_, concern) = &tape.sections.labels[patch.section];
                concern.covers(stamps) && pieces.any(|piece| piece == written)
            });
        }
    }

    /// The entity of a level or of a prefab that this was made from.
    pub(crate) fn source_of(&self, entity: Entity) -> Option<SourceEntity> {
        let tape = &self.tape;
        let mut copies = tape.frames.iter().flat_map(|frame| &frame.copies);
        if let Some(copy) = copies.rfind(|copy| copy.entity == entity) {
            let file = tape.prefabs[copy.prefab as usize].clone();
            return Some(SourceEntity { file, position: copy.position as usize });
        }
        let stamp = ComponentType::of::<Stamp>().into();
        let limits = tape.options().limits;
        let mut probe = Probe::new(&tape.sections, &RECORDED, limits, entity, stamp);
        let mut playhead = Playhead::at_end(tape);
        while probe.read(&playhead.state).is_none() {
            loop {
                let delta = playhead.back(tape)?.delta();
                if probe.is_touched(&playhead.state, delta) {
                    break;
                }
            }
        }
        SourceEntity::of(&tape.world(&playhead.state).ok()?, entity)
    }
}
