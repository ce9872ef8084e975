//! Having the readers' places in a save follow their events to another type.

use super::{Migrate, OldEntity};
use crate::diagnostic::SceneError;

fn list_of(event: &str) -> String {
    format!("VixenEvents<{event}>")
}

fn places_of(event: &str) -> String {
    format!("VixenSave.events[{event:?}]")
}

/// The types of which the resources have unread events.
fn unread(resources: &OldEntity) -> Vec<String> {
    let event = |name: String| Some(name.strip_prefix("VixenEvents<")?.strip_suffix('>')?.into());
    resources.names().filter_map(event).collect()
}

/// Runs one migration on the resources.
pub(super) fn run_keeping_places(
    step: Migrate,
    resources: &mut OldEntity,
) -> Result<(), SceneError> {
    let mut gone = unread(resources);
    step(resources)?;
    let mut new = unread(resources);
    let kept = new.clone();
    new.retain(|event| !gone.contains(event) && resources.get(&places_of(event)).is_none());
    gone.retain(|event| !kept.contains(event) && resources.get(&places_of(event)).is_some());
    match (&gone[..], &new[..]) {
        ([], _) | (_, []) => Ok(()),
        ([gone], [new]) => {
            let places = resources.take(&places_of(gone)).expect("it was just seen");
            resources.set(&places_of(new), places)
        }
        (_, [new, ..]) => Err(SceneError::new(format_args!(
            "it moves the unread events of several types, so the readers of `{}` are not known; move each in a migration of its own",
            list_of(new)
        ))),
    }
}
