//! The keys that a group can have.

use gen_lsp_types::CompletionItemKind as Kind;
use vixen_ecs::__dynamic::walk::{self, Group};
use vixen_ecs::__dynamic::{Attachment, path};
use vixen_ecs::{ComponentInfo, Reflect, registry};

use super::{Candidate, Completion, Spelling};
use crate::contents::{ByEntity, Name, Printer};
use crate::document::{Document, VERSION, WrittenEntity};
use crate::lsp::hover::docs_of_key;
use crate::lsp::meaning::{Keys, Meaning, Slot, is_a_reference, slot_in_a_row};
use crate::migration::revision;

/// A longer value is left for `fill` to write.
const LONGEST_VALUE: u64 = 4_000;
/// The paths into a long array are not all listed.
const MOST_PATHS: usize = 2_000;

pub(super) fn spelt(value: &dyn Reflect) -> Option<String> {
    let mut text = String::new();
    Printer { room: LONGEST_VALUE, ..Printer::PLAIN }.print(&mut text, value).map(|()| text)
}

/// What a fresh component has at the place of `meaning`, and then at `field`.
pub(super) fn fresh_at(meaning: &Meaning, field: &str) -> Option<String> {
    let component = meaning.component?;
    let fields = Name::split(&meaning.path)
        .map_or_else(|_| meaning.path.strip_prefix(component.name()), |(_, fields)| Some(fields))?;
    let fresh = component.fresh();
    let fresh = fresh.get(0).reflect()?;
    spelt(path::follow(fresh, &path::resolve(fresh, &format!("{fields}.{field}")).ok()?)?)
}

pub(super) fn of_component(info: &'static ComponentInfo) -> Candidate {
    let detail = if info.has_default() { "with its default" } else { "" };
    Candidate::new(info.name(), Spelling::Name, Kind::Struct)
        .described(detail, info.type_info().docs())
}

fn with_fresh_value(candidate: Candidate, info: &ComponentInfo) -> Candidate {
    let fresh = info.fresh().get(0).reflect().and_then(spelt);
    candidate.with_value(fresh.as_deref().unwrap_or("()"))
}

fn of_format(key: &'static str) -> Candidate {
    let candidate = Candidate::new(key, Spelling::Name, Kind::Keyword)
        .described("", docs_of_key(key).unwrap_or_default());
    match (key, slot_in_a_row(key)) {
        ("version", _) => candidate.with_value(&VERSION.to_string()),
        ("revision", _) => candidate.with_value(&revision().to_string()),
        ("order", _) => candidate.around(": (", ")"),
        ("entities", _) | (_, Some(Slot::Names)) => candidate.around(": [", "]"),
        ("resources", _) | (_, Some(Slot::Components | Slot::Sets)) => candidate.around(": {", "}"),
        (_, Some(Slot::Flag)) => candidate.with_value("true"),
        (_, Some(Slot::Kind)) => candidate.with_value(""),
        _ => candidate.around(": \"", "\""),
    }
}

impl Completion<'_> {
    pub(super) fn keys(&self, keys: Keys, group: &Meaning) -> Vec<Candidate> {
        let entry = |info: &'static ComponentInfo| {
            if info.component_type().is_keyed() {
                of_component(info).around(": {", "}")
            } else {
                with_fresh_value(of_component(info), info)
            }
        };
        match keys {
            Keys::None => Vec::new(),
            Keys::OfScene => Document::KEYS.map(of_format).into(),
            Keys::OfRow => WrittenEntity::KEYS.map(of_format).into(),
            Keys::Components => registry().iter().map(entry).collect(),
            Keys::Resources => {
                registry().resources().filter(|info| !info.is_built_in()).map(entry).collect()
            }
            Keys::Paths => self.paths().unwrap_or_default(),
            Keys::Of(info) if info.is_relation() => {
                self.ids().into_iter().map(|id| with_fresh_value(id, info)).collect()
            }
            Keys::Of(info) => {
                let key = |name| {
                    with_fresh_value(Candidate::new(name, Spelling::Name, Kind::EnumMember), info)
                };
                info.key_names().into_iter().map(key).collect()
            }
            Keys::Fields(fields) => Vec::from_iter(fields.list.iter().map(|field| {
                let candidate = Candidate::new(field.name(), Spelling::Name, Kind::Field);
                let value = fresh_at(group, field.name()).unwrap_or_default();
                candidate.described(field.type_info(), field.docs()).with_value(&value)
            })),
            Keys::Values(key) if is_a_reference(key) => {
                self.ids().into_iter().map(|id| id.with_value("")).collect()
            }
            Keys::Values(key) => {
                super::values::of_type(key).into_iter().map(|key| key.with_value("")).collect()
            }
        }
    }

    /// Those that `set` can have in the cursor's row, each with the prefab's value.
    fn paths(&self) -> Option<Vec<Candidate>> {
        let (prefab, position) = self.inherited()?;
        let mut paths = Vec::new();
        for held in ByEntity::new(&prefab.contents).held(position) {
            // The ids of an edge's target are others in the instance.
            let Some(ty) = held.ty().filter(|ty| ty.relation().is_none()) else { continue };
            for (key, value) in held.values() {
                add_paths(
                    &Name::of_value(Attachment { ty, key }, &[]).to_string(),
                    value,
                    &mut paths,
                );
            }
        }
        Some(paths)
    }
}

fn add_paths(path: &str, value: &dyn Reflect, paths: &mut Vec<Candidate>) {
    let group = Group::of(value).filter(|group| group.is_fixed());
    if let Some(Group::Newtype) = group {
        return add_paths(path, walk::child(value, 0), paths);
    }
    let candidate = Candidate::new(path, Spelling::Text, Kind::Field).described(value.info(), "");
    let refers = walk::can_refer_to_entities(value.info());
    paths.push(candidate.with_value(&spelt(value).filter(|_| !refers).unwrap_or_default()));
    for index in 0..group.map_or(0, Group::count) {
        if paths.len() < MOST_PATHS {
            add_paths(
                &format!("{path}{}", path::spell(value, &[index])),
                walk::child(value, index),
                paths,
            );
        }
    }
}
