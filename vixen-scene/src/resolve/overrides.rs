//! Reading what an instance or a part says of its prefab. The prefab is not needed yet.

use std::collections::{HashMap, HashSet};
use std::fmt::Display;

use vixen_ecs::__dynamic::walk::{Label, Trail};
use vixen_ecs::__dynamic::{Attachment, ComponentType, path};
use vixen_ecs::{Error, ErrorKind};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::entity::{DISABLED, NAME, ONE_TARGET, Resolver, no_flag};
use super::names::set_target;
use super::value::FLAG;
use super::{Decoded, Mention, ReadOptions};
use crate::contents::{Name, reflected};
use crate::diagnostic::{Report, Span, shortened};
use crate::document::WrittenEntity;
use crate::syntax::{Form, Node};

/// An item that is an instance or a part. Its values are among the [written](Decoded::written).
#[derive(Clone)]
pub(super) struct Override {
    pub(super) item: u32,
    /// An index into the mentions, if it is an instance.
    pub(super) prefab: Option<usize>,
    /// The value of its key `prefab` or `part`.
    pub(super) at: Span,
    /// A hash of its text, if it has no id to be known by.
    pub(super) likeness: u64,
    pub(super) is_removed: bool,
    /// Whether it has a key that changes what the prefab gives.
    pub(super) overrides_any: bool,
    pub(super) disabled: Option<bool>,
    pub(super) disabled_components: Option<Vec<(Name, Span)>>,
    /// What it has in `components`.
    pub(super) whole: Vec<&'static ComponentType>,
    pub(super) sets: Vec<Set>,
    pub(super) remove: Vec<(Name, Span)>,
}

#[derive(Clone)]
pub(super) struct Set {
    pub(super) name: Name,
    /// That of its row among the written values.
    pub(super) attachment: Attachment,
    pub(super) route: Vec<usize>,
    pub(super) at: Span,
}

/// How the warning starts that takes the place of an error, where unknown things are kept.
pub(crate) const KEPT_IDLE: &str = "keeping an override that has no effect: ";

pub(crate) const UNDER_A_REMOVED_PART: &str = "this part lies under one that is removed, so its overrides have no effect; keep that part, or give this one `removed: true` too";

impl ReadOptions {
    /// Reports an override whose target does not exist.
    pub(super) fn gone(self, report: &mut Report, at: Span, path: impl Display, why: impl Display) {
        if self.keep_unknown {
            report.warn(at, path, format_args!("{KEPT_IDLE}{why}"));
        } else {
            report.error(at, path, why);
        }
    }
}

impl Resolver {
    pub(super) fn overrides(&mut self, entity: &WrittenEntity<'_>, disabled: Option<bool>) {
        self.misplaced(entity.kind, "kind", "comes from the prefab", "change it there");
        let (at, prefab) = match (entity.part, entity.prefab) {
            (Some(part), _) => {
                let fix = "remove the part with `removed: true`, and add an entity in its place";
                self.misplaced(entity.id, "id", "of a part comes from its prefab", fix);
                self.misplaced(entity.parent, "parent", "of a part comes from its prefab", fix);
                self.misplaced(entity.prefab, "prefab", "is not for a part", fix);
                (part, None)
            }
            (None, path) => {
                self.misplaced(
                    entity.removed,
                    "removed",
                    "is for a part",
                    "delete the instance instead",
                );
                let path = path.expect("it inherits");
                let Some(mention) = self.mention(path) else { return };
                (path, Some(mention))
            }
        };
        let mut likeness = 0;
        if prefab.is_some() && entity.id.is_none() {
            entity.node.hash(&mut |token| likeness = xxh3_64_with_seed(token, likeness));
        }
        let removed =
            entity.removed.and_then(|node| self.expect(node.flag(), node, "removed", FLAG));
        let new = Override {
            item: self.decoded.written.len() as u32 - 1,
            prefab,
            at: at.span(),
            likeness,
            is_removed: removed == Some(true),
            overrides_any: entity.override_keys().next().is_some(),
            disabled,
            disabled_components: self.names(entity.disabled_components, DISABLED),
            whole: self.held.clone(),
            sets: self.sets(entity.set),
            remove: self.names(entity.remove, "remove").unwrap_or_default(),
        };
        self.check_overlaps(&new);
        self.check_exclusive(&new.sets);
        self.decoded.overrides.push(new);
    }

    fn mention(&mut self, node: Node<'_>) -> Option<usize> {
        let path = self.expect(node.text(), node, "prefab", "a file's path in double quotes")?;
        if let Some(&known) = self.paths.get(&*path) {
            return Some(known);
        }
        let Decoded { mentions, report, .. } = &mut self.decoded;
        let at = node.span();
        self.paths.insert(path.to_string(), mentions.len());
        mentions.push(Mention { path: path.into(), at, line: 0, entity: report.entity.clone() });
        Some(mentions.len() - 1)
    }

    fn names(&mut self, list: Option<Node<'_>>, key: &str) -> Option<Vec<(Name, Span)>> {
        let mut names = Vec::new();
        let mut seen = HashSet::new();
        for node in self.group(list, Form::List, key, "`[Light]`")?.children() {
            let Some(name) = self.expect(node.label(), node, key, NAME) else { continue };
            let name = Name::of(&name);
            if let Some(ty) = name.ty().filter(|ty| key == DISABLED && ty.is_keyed()) {
                self.decoded.report.error(node, key, format_args!("{node} {}", no_flag(ty)));
            } else if seen.insert(name.clone()) {
                names.push((name, node.span()));
            } else {
                self.repeated(node, key, "");
            }
        }
        Some(names)
    }

    fn sets(&mut self, map: Option<Node<'_>>) -> Vec<Set> {
        let mut sets = Vec::new();
        let mut rows = HashMap::new();
        let map = self.group(map, Form::Map, "set", r#"`{"Light.range": 5}`"#);
        for (key, value) in map.into_iter().flat_map(Node::entries) {
            let Some(name) = self.expect(key.label(), key, "set", "a path in double quotes") else {
                continue;
            };
            let Err(error) = self.set(key, value, &mut rows).map(|set| sets.extend(set)) else {
                continue;
            };
            let Decoded { report, options, .. } = &mut self.decoded;
            if error.kind() == ErrorKind::UnknownName && starts_with_a_part(&name) {
                options.gone(report, key.span(), shortened(&name), TO_CHANGE_A_PART);
            } else if error.kind() == ErrorKind::UnknownName {
                options.gone(report, key.span(), shortened(&name), error);
            } else {
                report.error(key, shortened(&name), error);
            }
        }
        sets
    }

    /// The paths into one component share a row. `None` past the budget, and for a retired field.
    fn set(
        &mut self,
        key: Node<'_>,
        value: Node<'_>,
        rows: &mut HashMap<Name, Option<(Attachment, usize)>>,
    ) -> Result<Option<Set>, Error> {
        let (name, fields) = set_target(key)?;
        let push = || {
            let attachment = match name.clone() {
                Name::Edge(ty, id) => self.written_edge(ty, id, key),
                Name::Key(attachment) => attachment,
                whole @ (Name::Component(_) | Name::Unknown(_)) => whole.ty()?.into(),
            };
            Some((attachment, self.push_zero(attachment)?))
        };
        let Some((attachment, row)) = *rows.entry(name.clone()).or_insert_with(push) else {
            return Ok(None);
        };
        let column = self.decoded.written.column(attachment.ty).expect("it has a row");
        if path::is_retired(reflected(column, row), &fields) {
            return Ok(None);
        }
        let route = path::resolve_fixed(reflected(column, row), &fields)?;
        let label = fields.trim_start_matches(']').trim_start_matches('.');
        let label = if label.is_empty() { Label::Silent } else { Label::Field(label) };
        self.write(attachment, row, &route, value, &Trail::START.then(label));
        Ok(Some(Set { name, attachment, route, at: key.span() }))
    }

    fn check_exclusive(&mut self, sets: &[Set]) {
        let mut targets = HashMap::new();
        for Set { name, attachment: Attachment { ty, key }, at, .. } in sets {
            if ty.relation().is_some_and(|rules| rules.is_exclusive)
                && *targets.entry(ty).or_insert(key) != key
            {
                let message = format_args!("`{}` {ONE_TARGET}", name.whole());
                self.decoded.report.error(at.clone(), "set", message);
            }
        }
    }

    fn check_overlaps(&mut self, Override { whole, sets, remove, .. }: &Override) {
        let mut refuse = |at: &Span, key: &str, other: &str| {
            self.decoded.report.error(
                at.clone(),
                key,
                format_args!("this overlaps {other}; keep only one"),
            );
        };
        let removed: HashSet<_> = remove.iter().map(|(name, _)| name).collect();
        for (name, at) in remove {
            match name {
                Name::Unknown(name) if self.unknowns.contains_key(name) => {
                    refuse(at, "remove", IN_COMPONENTS)
                }
                _ if name.ty().is_some_and(|ty| whole.contains(&ty)) => {
                    refuse(at, "remove", IN_COMPONENTS)
                }
                Name::Key(_) | Name::Edge(..) if removed.contains(&name.whole()) => {
                    refuse(at, "remove", IN_REMOVE)
                }
                Name::Component(_) | Name::Key(_) | Name::Edge(..) | Name::Unknown(_) => {}
            }
        }
        let mut sorted: Vec<_> = sets.iter().collect();
        sorted.sort_by_key(|set| (set.attachment.ty, set.attachment.key, &set.route));
        let mut outer: Option<&Set> = None;
        for set @ Set { name, attachment, route, at } in sorted {
            if whole.contains(&attachment.ty) {
                refuse(at, "set", IN_COMPONENTS);
            } else if removed.contains(name) || removed.contains(&name.whole()) {
                refuse(at, "set", IN_REMOVE);
            } else if let Some(outer) = outer
                .filter(|outer| outer.attachment == *attachment && route.starts_with(&outer.route))
            {
                refuse(
                    if at.start > outer.at.start { at } else { &outer.at },
                    "set",
                    "another path in `set`",
                );
            } else {
                outer = Some(set);
            }
        }
    }
}

/// A part's id in brackets is a target, and so is in its place.
fn starts_with_a_part(path: &str) -> bool {
    path.split('[').next().is_some_and(|start| start.contains('/'))
}

const TO_CHANGE_A_PART: &str =
    "a path starts with a component; to change a part, add an item `(part: \"..\", set: {..})`";
const IN_COMPONENTS: &str = "the whole component, which is in `components`";
const IN_REMOVE: &str = "what `remove` takes away";
