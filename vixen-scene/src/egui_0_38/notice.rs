//! What the toolbar says of the last edit.

use std::collections::HashSet;
use std::fmt::Display;

use egui::{Color32, Label, RichText, Ui};
use vixen_ecs::__dynamic::live_entities;
use vixen_ecs::{Entity, World};

use super::label;
use crate::editor::{doomed, everyone};
use crate::live::origin::unknowns_of;
use crate::live::selection::{references_of, trees};
use crate::syntax::pieces;
use crate::{Severity, id_of};

/// How many entities a notice names.
const MOST_NAMES: usize = 3;

#[derive(Clone)]
pub(super) struct Notice {
    text: String,
    severity: Severity,
}

impl Notice {
    pub(super) fn refusal(why: impl Display) -> Self {
        Self { text: why.to_string(), severity: Severity::Error }
    }

    pub(super) fn warning(text: impl Display) -> Self {
        Self { text: text.to_string(), severity: Severity::Warning }
    }

    /// For the entities that are about to be renamed.
    pub(super) fn of_rename(world: &World, root: Entity, renamed: &[Entity]) -> Option<Self> {
        let fate = "will name it by its new id";
        Self::of_referrers(world, root, renamed, fate, |_| true)
    }

    /// For the trees that are about to be despawned.
    pub(super) fn of_deletion(world: &World, root: Entity, tops: &[Entity]) -> Option<Self> {
        let mut doomed = doomed(world, tops);
        let is_doomed: HashSet<_> = doomed.iter().copied().collect();
        let fate = "referred to what was deleted, and will be saved without that";
        let survives = |referrer| !is_doomed.contains(&referrer);
        let referrers = Self::of_referrers(world, root, &doomed, fate, survives);

        let is_chosen: HashSet<_> = trees(world, tops).into_iter().collect();
        doomed.retain(|entity| !is_chosen.contains(entity));
        if doomed.is_empty() {
            return referrers;
        }
        let more = referrers.map(|notice| format!(" {}", notice.text)).unwrap_or_default();
        let tied = names(world, &doomed);
        Some(Self::warning(format_args!("{tied} went too, for `despawn_with_target`.{more}")))
    }

    fn of_referrers(
        world: &World,
        root: Entity,
        targets: &[Entity],
        fate: &str,
        counts: impl Fn(Entity) -> bool,
    ) -> Option<Self> {
        let (is_target, mut referrers): (HashSet<_>, _) = (targets.iter().collect(), Vec::new());
        references_of(world, live_entities(world), |holder, _, target| {
            if is_target.contains(&target) && counts(holder) {
                referrers.push(holder);
            }
        });
        referrers.dedup();
        let known =
            (!referrers.is_empty()).then(|| format!("{} {fate}.", names(world, &referrers)));

        let ids: HashSet<_> = targets.iter().filter_map(|&target| id_of(world, target)).collect();
        let unknown = everyone(world, root).filter(|&entity| counts(entity)).find_map(|holder| {
            unknowns_of(world, holder)?.iter().find_map(|unknown| {
                let id = pieces::texts(&unknown.text).find(|text| ids.contains(&**text))?;
                let name = &unknown.name;
                let holder = label(world, holder);
                Some(format!(
                    "The unknown component `{name}` of {holder} mentions {id:?}; if that is a reference, mend it in the text."
                ))
            })
        });
        let sentences = Vec::from_iter(known.into_iter().chain(unknown));
        if sentences.is_empty() { None } else { Some(Self::warning(sentences.join(" "))) }
    }

    pub(super) fn show(&self, ui: &mut Ui) {
        let text = RichText::new(&self.text).color(colour_of(ui, self.severity));
        ui.add(Label::new(text).truncate());
    }
}

pub(super) fn colour_of(ui: &Ui, severity: Severity) -> Color32 {
    if severity == Severity::Error { error_colour(ui) } else { ui.visuals().warn_fg_color }
}

/// The theme's own is hard to read as small text.
pub(super) fn error_colour(ui: &Ui) -> Color32 {
    ui.visuals().error_fg_color.lerp_to_gamma(ui.visuals().strong_text_color(), 0.35)
}

pub(super) fn names(world: &World, entities: &[Entity]) -> String {
    let first =
        Vec::from_iter(entities.iter().take(MOST_NAMES).map(|&entity| label(world, entity)));
    match entities.len() - first.len() {
        0 => first.join(", "),
        others => format!("{} and {others} more", first.join(", ")),
    }
}
