//! The fields that an override leaves out. Whether that is a surprise can depend on the prefab,
//! so it is settled once that is known.

use vixen_ecs::__dynamic::{path, walk};

use super::Resolved;
use crate::contents::{Name, Printer};
use crate::diagnostic::{Diagnostic, Fix, Report, Span};

#[derive(Clone)]
pub(crate) struct Omission {
    pub(crate) item: usize,
    pub(crate) name: Name,
    pub(crate) route: Vec<usize>,
    pub(crate) at: Span,
    /// Whether it is in `components`, and not in `set`.
    pub(crate) is_whole: bool,
    /// It says what is omitted, and what that makes it.
    pub(crate) warning: Diagnostic,
    /// Why that may surprise, whatever the prefab has.
    pub(crate) reason: Option<String>,
}

/// Gives each of `omissions` one warning at most.
pub(super) fn settle(omissions: Vec<Omission>, scene: &Resolved, report: &mut Report) {
    let subjects = if omissions.is_empty() { Vec::new() } else { scene.subjects() };
    for omission in omissions {
        let lost = subjects[omission.item].and_then(|entity| omission.lost(scene, entity));
        let Omission { name, at, is_whole, mut warning, reason, .. } = omission;
        let reason = match (lost, reason) {
            (Some(lost), _) => {
                let can_narrow = is_whole && name == name.whole();
                warning.fix = Some(Fix::Narrow(name.to_string()).into()).filter(|_| can_narrow);
                format!(
                    "to keep the prefab's {lost}, give each of the others its own path in `set`"
                )
            }
            (None, Some(reason)) => reason,
            (None, None) => continue,
        };
        report.add_warning(at, warning.and(reason));
    }
}

impl Omission {
    /// What the prefab has there, unless that is zero too.
    fn lost(&self, scene: &Resolved, entity: usize) -> Option<String> {
        let (prefab, _) = scene.base(entity)?;
        let given = path::follow(scene.inherited_value(entity, &self.name)?, &self.route)?;
        let zero = path::follow(scene.value(entity, &self.name)?, &self.route)?;
        walk::first_difference(given, zero, &|a, b| a == b)?;
        Some(Printer { ids: &prefab.contents.ids, ..Printer::PLAIN }.quote(given))
    }
}
