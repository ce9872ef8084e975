//! A reload as edits that can be undone, for a world that holds just what the old scene says.

use vixen_ecs::{Entity, World};

use super::Merge;
use crate::contents::ByEntity;
use crate::diff::{Diff, Sameness};
use crate::live::Scene;
use crate::live::edit::{Stamps, WorldEdit};
use crate::live::instance::Placed;
use crate::live::root::Root;

pub(crate) struct Transition {
    /// This comes first, since the other edits have the handles that it will give.
    pub(crate) arrivals: WorldEdit,
    /// The tops of the trees that arrive.
    pub(crate) arriving: Vec<Entity>,
    pub(crate) rest: WorldEdit,
    pub(crate) placed: Placed,
}

impl Placed {
    /// `predecessors` has, for each entity of `scene`, the one of this that it is.
    pub(crate) fn transition_to(
        &self,
        scene: &Scene,
        predecessors: &[Option<usize>],
        world: &World,
        root: Entity,
    ) -> Transition {
        let [before, after] = [&self.scene, scene].map(|scene| ByEntity::new(scene.contents()));
        let mut diff = Diff::new(&before, &after);
        for (new, &old) in predecessors.iter().enumerate() {
            if let Some(old) = old {
                diff.pair(old, new);
            }
        }
        let changes = diff.changes(Sameness::Target);
        let mut merge = Merge::new(diff, world, root, self, scene);
        let arrivals = merge.arrivals();
        let moves = merge.moves();
        let writes = merge.writes(&changes);
        let resources = merge.resources();
        let Merge { handles, is_arriving, .. } = merge;

        let placed = Self { scene: scene.clone(), entities: handles, load: self.load };
        let is_top = |&entity: &usize| {
            is_arriving[entity]
                && scene.contents().parent(entity).is_none_or(|above| !is_arriving[above])
        };
        let arriving = (0..scene.len()).filter(is_top).map(|top| placed.entities[top]).collect();
        let stamps = (0..scene.len()).map(scene.roster().sources(self.load));
        let mut rest = vec![
            WorldEdit::Restamp(Stamps(placed.entities.iter().copied().zip(stamps).collect())),
            WorldEdit::put(root, Root::of_new(&placed)),
        ];
        // A deletion takes along what has an edge that says so, and such an edge may be about to go.
        rest.extend(resources.into_iter().chain(writes));
        rest.extend(moves.into_edits(&placed, root));
        Transition { arrivals, arriving, rest: WorldEdit::Several(rest), placed }
    }
}
