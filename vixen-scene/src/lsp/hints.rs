//! Showing in the text what it does not say: omitted fields, and what an override replaces.

use gen_lsp_types::{InlayHint, InlayHintParams};
use vixen_ecs::__dynamic::path;

use super::excerpt::Extract;
use super::workspace::Workspace;
use crate::contents::{Name, Printer};
use crate::document::{Document, WrittenEntity};
use crate::file::omissions::surprises::{Surprise, surprises};
use crate::resolve::{self, Resolved, set_route, values_of};
use crate::syntax::Node;

struct Note {
    at: usize,
    label: String,
    tooltip: String,
}

pub(super) fn hints(workspace: &Workspace, params: &InlayHintParams) -> Option<Vec<InlayHint>> {
    let open = workspace.file(&params.text_document.uri)?;
    let span = open.text.span(params.range);
    let extract = Extract::of(open, &span)?;
    // The names in an old file are not those of today's fields.
    if !extract.file.migrated().is_ok_and(|migrated| migrated.is_none()) {
        return None;
    }
    let (document, decoded) =
        resolve::decode_document(extract.file.source(), extract.file.lenient()).ok()?;
    let mut notes =
        Vec::from_iter(surprises(&document, &decoded.written).into_iter().map(of_omission));
    if let Ok(scene) = extract.file.salvaged(&[]) {
        of_overrides(&document, &scene, &mut notes);
    }
    let hint = |Note { at, label, tooltip }| {
        let at = extract.in_whole(at).filter(|at| (span.start..=span.end).contains(at))?;
        Some(InlayHint {
            position: open.text.position(at),
            label: label.into(),
            tooltip: Some(tooltip.into()),
            padding_left: Some(true),
            padding_right: None,
            kind: None,
            text_edits: None,
            data: None,
        })
    };
    Some(notes.into_iter().filter_map(hint).collect())
}

fn of_omission(Surprise { at, field, zero, fresh }: Surprise) -> Note {
    let tooltip = format!("It is omitted, so it is zero. The default is {fresh}.");
    Note { at, label: format!("{field}: {zero}"), tooltip }
}

fn of_overrides(document: &Document<'_>, scene: &Resolved, notes: &mut Vec<Note>) {
    for (row, entity) in document.entities().zip(scene.subjects()) {
        let Some(entity) = entity else { continue };
        let Some((prefab, _)) = scene.base(entity) else { continue };
        let printer = Printer { ids: &prefab.contents.ids, ..Printer::PLAIN };
        let inherited = |name: &Name| scene.inherited_value(entity, name);
        for (name, route, node) in overrides(&row, inherited) {
            if let Some(replaced) = inherited(&name).and_then(|value| path::follow(value, &route)) {
                let label = format!("prefab: {}", printer.quote(replaced));
                notes.push(Note {
                    at: node.span().end,
                    label,
                    tooltip: "The value that this replaces".to_owned(),
                });
            }
        }
    }
}

/// What each is of, and its text.
fn overrides<'t, 'v>(
    row: &WrittenEntity<'t>,
    inherited: impl Fn(&Name) -> Option<&'v dyn vixen_ecs::Reflect>,
) -> Vec<(Name, Vec<usize>, Node<'t>)> {
    let mut all = Vec::new();
    for (key, node) in row.sets() {
        all.extend(set_route(key, &inherited).map(|(name, route)| (name, route, node)));
    }
    for ty in row.entries().filter_map(|(key, _)| Name::written(key).ty()) {
        let values = values_of(row, ty).into_iter().flat_map(|(_, values)| values);
        all.extend(values.filter_map(|(name, node)| Some((name?, Vec::new(), node))));
    }
    all
}
