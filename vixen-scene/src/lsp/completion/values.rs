//! The values that a place can have.

use std::collections::HashMap;
use std::sync::Arc;

use gen_lsp_types::CompletionItemKind as Kind;
use vixen_ecs::__dynamic::{Hint, LeafType, Shape};
use vixen_ecs::{ComponentInfo, TypeInfo, VariantInfo, registry};

use super::names::{fresh_at, of_component};
use super::{Candidate, Completion, Spelling};
use crate::contents::ByEntity;
use crate::diagnostic::Span;
use crate::document::part_id;
use crate::file::moving::relative;
use crate::file::named_files::text_naming;
use crate::lsp::hover::requirements;
use crate::lsp::meaning::{IN_THE_LIST, Meaning, Slot};
use crate::resolve::Resolved;
use crate::syntax::sketch::content;

/// An entity of a prefab. The top has no name.
struct Member {
    name: Option<Arc<str>>,
    kind: Option<&'static str>,
}

/// An entity whose id may be offered.
struct Nominee<'k> {
    kind: Option<&'k str>,
    is_part: bool,
    /// Whether the cursor's row gives it.
    is_here: bool,
}

fn literal(word: &str) -> Candidate {
    Candidate::new(word, Spelling::Literal, Kind::Value)
}

fn of_kind(kind: &ComponentInfo) -> Candidate {
    Candidate::new(kind.name(), Spelling::Name, Kind::Class).described(requirements(kind), "")
}

fn of_variant(variant: &'static VariantInfo) -> Candidate {
    let candidate = Candidate::new(variant.name(), Spelling::Literal, Kind::EnumMember)
        .described("", variant.docs());
    if variant.fields().is_empty() { candidate } else { candidate.around("(", ")") }
}

/// Those that need nothing of the scene.
pub(super) fn of_type(info: &'static TypeInfo) -> Vec<Candidate> {
    let mut candidates = match info.shape {
        Shape::Leaf(LeafType::Bool) => vec![literal("true"), literal("false")],
        Shape::Leaf(LeafType::Entity(_)) => vec![literal("None")],
        Shape::Opt(_) => vec![literal("None"), literal("Some").around("(", ")")],
        _ => info.variants().iter().map(of_variant).collect(),
    };
    let inner = info.wrapped().map(of_type).unwrap_or_default().into_iter();
    let is_optional = matches!(info.shape, Shape::Opt(_));
    candidates.extend(
        inner.filter(|candidate| !is_optional || !["None", "Some"].contains(&&*candidate.name)),
    );
    candidates
}

impl Completion<'_> {
    pub(super) fn values(&self, meaning: &Meaning) -> Vec<Candidate> {
        match meaning.slot {
            Slot::Id => self.ids_where(|parent| !parent.is_here),
            Slot::PartId => self.ids_where(|nominee| nominee.is_part),
            Slot::Kind => registry().kinds().map(of_kind).collect(),
            Slot::Prefab => self.prefabs().unwrap_or_default(),
            Slot::Flag => vec![literal("true"), literal("false")],
            Slot::Name => self.component_names(),
            Slot::Value(info) => self.of_field(info, meaning),
            _ => Vec::new(),
        }
    }

    fn of_field(&self, info: &'static TypeInfo, meaning: &Meaning) -> Vec<Candidate> {
        let mut candidates = of_type(info);
        match (info.unwrapped().shape, meaning.hint) {
            (Shape::Leaf(LeafType::Entity(wanted)), _) => {
                let fits =
                    |target: Nominee<'_>| wanted.is_none_or(|kind| target.kind == Some(kind.name));
                candidates.extend(self.ids_where(fits));
            }
            (Shape::Leaf(LeafType::Text), Some(Hint::File(pattern))) => {
                candidates.extend(self.files(pattern).unwrap_or_default())
            }
            _ if candidates.is_empty() && self.cursor.atom.is_none() => {
                candidates.extend(
                    fresh_at(meaning, "")
                        .map(|fresh| literal(&fresh).described("as in a fresh one", "")),
                );
            }
            _ => {}
        }
        candidates
    }

    fn read(&self, atom: &Option<Span>) -> Option<String> {
        Some(content(&self.cursor.text[atom.clone()?]).into_owned())
    }

    fn load(&self, path: &str) -> Option<Arc<Resolved>> {
        let instance = self.open.with_text(String::new()).load_prefab(path, &[]).ok()?;
        Some(instance.prefabs.first()?.1.whole().clone())
    }

    pub(super) fn ids(&self) -> Vec<Candidate> {
        self.ids_where(|_| true)
    }

    /// Those of the rows and of their parts that are `wanted`.
    fn ids_where(&self, is_wanted: impl Fn(Nominee<'_>) -> bool) -> Vec<Candidate> {
        let mut prefabs = HashMap::new();
        let mut ids = Vec::new();
        for row in self.open.rows() {
            let Some(id) = self.read(&row.id) else { continue };
            let is_here = row.span.contains(&self.cursor.offset);
            let Some(path) = self.read(&row.prefab) else {
                let kind = self.read(&row.kind);
                ids.extend(Some(id).filter(|_| {
                    is_wanted(Nominee { kind: kind.as_deref(), is_part: false, is_here })
                }));
                continue;
            };
            let members = prefabs.entry(path).or_insert_with_key(|path| self.members(path));
            for Member { name, kind } in members {
                if is_wanted(Nominee { kind: *kind, is_part: name.is_some(), is_here }) {
                    ids.push(
                        part_id(Some(&id), name.as_deref())
                            .map_or(id.clone(), |part| part.to_string()),
                    );
                }
            }
        }
        ids.into_iter().map(|id| Candidate::new(id, Spelling::Text, Kind::Reference)).collect()
    }

    /// Its top, even if it cannot be loaded, and each part that has a name.
    fn members(&self, path: &str) -> Vec<Member> {
        let prefab = self.load(path);
        let Some((prefab, parts)) =
            prefab.as_ref().and_then(|prefab| Some((prefab, prefab.part_names().ok()?)))
        else {
            return vec![Member { name: None, kind: None }];
        };
        let kinds = prefab.contents.kinds();
        let member = |(position, name): (usize, &Option<Arc<str>>)| {
            let kind = kinds[position].map(|tag| tag.name);
            (name.is_some() || position == parts.top).then(|| Member { name: name.clone(), kind })
        };
        parts.names.iter().enumerate().filter_map(member).collect()
    }

    /// The prefab that the cursor's row inherits from, and its position there.
    pub(super) fn inherited(&self) -> Option<(Arc<Resolved>, usize)> {
        let start = self.cursor.levels().get(IN_THE_LIST)?.start;
        let rows = self.open.rows();
        let row = rows.iter().find(|row| row.span.start == start)?;
        let Some(part) = self.read(&row.part) else {
            let prefab = self.load(&self.read(&row.prefab)?)?;
            return prefab.position_of(None).map(|top| (prefab, top));
        };
        rows.iter().filter(|row| row.prefab.is_some()).find_map(|instance| {
            let name = part.strip_prefix(&self.read(&instance.id)?)?.strip_prefix('/')?;
            let prefab = self.load(&self.read(&instance.prefab)?)?;
            let position = prefab
                .part_names()
                .ok()?
                .names
                .iter()
                .position(|own| own.as_deref() == Some(name))?;
            Some((prefab, position))
        })
    }

    /// Only what the prefab has can be removed.
    fn component_names(&self) -> Vec<Candidate> {
        let key = self.cursor.levels().get(IN_THE_LIST).and_then(|row| self.read(&row.key));
        let inherited = self.inherited().filter(|_| key.as_deref() == Some("remove"));
        let Some((prefab, position)) = inherited else {
            return registry().iter().map(of_component).collect();
        };
        let entities = ByEntity::new(&prefab.contents);
        entities
            .held(position)
            .iter()
            .filter_map(|held| registry().of(held.ty()?))
            .map(of_component)
            .collect()
    }

    fn prefabs(&self) -> Option<Vec<Candidate>> {
        let project = self.open.project().ok()?;
        let folder = self.open.path().parent()?;
        let scenes =
            project.inventory().ok()?.scenes.into_iter().map(|scene| project.root().join(scene));
        let paths = scenes
            .filter(|scene| scene != self.open.path())
            .filter_map(|scene| relative(folder, &scene));
        Some(paths.map(|path| Candidate::new(path, Spelling::Text, Kind::File)).collect())
    }

    fn files(&self, pattern: &str) -> Option<Vec<Candidate>> {
        let files = self.open.project().ok()?.inventory().ok()?.files;
        let texts = files.iter().filter_map(|file| text_naming(file, pattern));
        Some(texts.map(|text| Candidate::new(text, Spelling::Text, Kind::File)).collect())
    }
}
