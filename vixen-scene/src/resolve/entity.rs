//! Resolving one entity after another: its keys and its components.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt::{self, Display};
use std::mem;
use std::sync::Arc;

use vixen_ecs::__dynamic::walk::{self, Trail};
use vixen_ecs::__dynamic::{
    Attachment, BatchColumn, BatchEntity, ComponentType, LeafType, Owner, RelationRules, Shape,
    path,
};
use vixen_ecs::{ComponentInfo, Error, Registry, TypeInfo, registry};

use super::names::isotope_key;
use super::references::{self, Bearer, pending};
use super::value::{FLAG, NodeReader};
use super::{Decoded, ReadOptions};
use crate::contents::{Budget, Measure, Name, Unknown, path_of, target};
use crate::diagnostic::shortened;
use crate::document::WrittenEntity;
use crate::syntax::{Form, Node};

#[derive(Default)]
pub(super) struct Resolver {
    pub(super) decoded: Decoded,
    pub(super) budget: Budget,
    /// The index of each path among the mentions.
    pub(super) paths: HashMap<String, usize>,
    /// By the type's id: its column, and whether its values can nest past the limit.
    columns: Vec<Option<(usize, bool)>>,
    /// The components of the current entity, and its unknown ones.
    pub(super) held: Vec<&'static ComponentType>,
    pub(super) unknowns: BTreeMap<String, Unknown>,
}

impl Resolver {
    pub(super) fn new(options: ReadOptions, allowed: u64) -> Self {
        let decoded = Decoded { options, ..Decoded::default() };
        Self { decoded, budget: Budget::of(allowed), ..Self::default() }
    }

    pub(super) fn finish(self) -> Decoded {
        let Self { decoded, budget, .. } = self;
        Decoded { written: decoded.written.settle(), spent: budget.spent, ..decoded }
    }

    /// For one that has passed its budget: the rows and the prefabs, with no values.
    pub(super) fn into_measurement(self) -> Decoded {
        let Self { mut decoded, budget, .. } = self;
        decoded.written.batch.columns.clear();
        let findings = mem::take(&mut decoded.report);
        decoded.report.edits = findings.edits;
        Decoded { spent: budget.spent, is_only_measured: true, ..decoded }
    }

    /// Passes on what was `found` in `node`, and reports it if that is nothing.
    pub(super) fn expect<T>(
        &mut self,
        found: Option<T>,
        node: Node<'_>,
        key: &str,
        what: &str,
    ) -> Option<T> {
        if found.is_none() {
            self.decoded.report.error(node, key, node.unexpected(what));
        }
        found
    }

    pub(super) fn repeated(&mut self, node: Node<'_>, path: &str, what: &str) {
        let message = format_args!("{what}{node} is given twice; remove one");
        self.decoded.report.error(node, shortened(path), message);
    }

    /// The resources come last, since they take over the index of the columns.
    pub(super) fn entity(&mut self, entity: &WrittenEntity<'_>) {
        if !entity.is_resources {
            return self.item(entity);
        }
        let entities = mem::take(&mut self.decoded.written);
        self.columns.clear();
        self.item(entity);
        let resources = mem::replace(&mut self.decoded.written, entities);
        self.decoded.written.set_resources(resources);
    }

    fn item(&mut self, entity: &WrittenEntity<'_>) {
        let index = self.decoded.written.len() as u32;
        self.decoded.report.entity = None;
        match (entity.part, entity.id) {
            (Some(node), _) => self.decoded.report.entity = self.id(node, "part"),
            (None, Some(node)) => self.own_id(node, index),
            (None, None) => {}
        }
        self.decoded.written.ids.push(self.decoded.report.entity.clone());
        entity.check(&mut self.decoded.report);
        let parent = entity.parent.and_then(|node| {
            self.expect(references::read(node), node, "parent", references::WANTED)
        });
        let disabled =
            entity.disabled.and_then(|node| self.expect(node.flag(), node, "disabled", FLAG));
        let parent =
            parent.filter(|parent| !parent.is_none()).map(|pending| target(pending) as u32);
        let described = BatchEntity { parent, is_disabled: disabled == Some(true) };
        self.decoded.written.batch.entities.push(described);

        self.held.clear();
        let key = if entity.is_resources { "resources" } else { "components" };
        let components = self.group(entity.components, Form::Map, key, "`{Name: (..), ..}`");
        for (key, value) in components.into_iter().flat_map(Node::entries) {
            self.component(entity, key, value);
        }
        if entity.inherits() {
            self.overrides(entity, disabled);
        } else {
            self.own_keys(entity);
        }
        if !self.unknowns.is_empty() {
            let unknowns = mem::take(&mut self.unknowns).into_values();
            self.decoded.written.unknowns.push((index, unknowns.collect()));
        }
    }

    /// The keys that mean something else, or nothing, where there is a prefab to inherit from.
    fn own_keys(&mut self, entity: &WrittenEntity<'_>) {
        let advice = "write the entity's values in `components`, or give it a `prefab`";
        self.misplaced(entity.set, "set", "is for an instance or a part", advice);
        self.misplaced(entity.remove, "remove", "is for an instance or a part", advice);
        self.misplaced(entity.removed, "removed", "is for a part", "delete the entity instead");
        if let Some(name) = entity.kind {
            self.kind(name);
        }
        let names = self.group(entity.disabled_components, Form::List, DISABLED, "`[Light]`");
        for name in names.into_iter().flat_map(Node::children) {
            self.disable(entity, name);
        }
    }

    pub(super) fn misplaced(
        &mut self,
        node: Option<Node<'_>>,
        key: &str,
        problem: &str,
        fix: &str,
    ) {
        if let Some(node) = node {
            self.decoded.report.error(node, key, format_args!("`{key}` {problem}; {fix}"));
        }
    }

    pub(super) fn group<'t>(
        &mut self,
        node: Option<Node<'t>>,
        form: Form,
        key: &str,
        example: &str,
    ) -> Option<Node<'t>> {
        if let Some(node) = node.filter(|node| node.form != form) {
            self.decoded.report.error(
                node,
                key,
                node.unexpected(format_args!("a group like {example}")),
            );
        }
        node.filter(|node| node.form == form)
    }

    fn id(&mut self, node: Node<'_>, key: &str) -> Option<Arc<str>> {
        self.expect(node.text(), node, key, "an id in double quotes").map(Into::into)
    }

    fn own_id(&mut self, node: Node<'_>, item: u32) {
        self.decoded.report.entity = self.id(node, "id");
        let Decoded { report, ids, .. } = &mut self.decoded;
        let bearer = Bearer { item, at: node.span().start as u32 };
        if let Some(id) = report.entity.clone()
            && ids.entry(id).or_insert(bearer).item != item
        {
            let id = shortened(node.source());
            report.error(node, "id", format_args!("the id {id} is given twice; rename one"));
        }
    }

    fn component(&mut self, entity: &WrittenEntity<'_>, key: Node<'_>, value: Node<'_>) {
        let Some(name) = self.expect(key.label(), key, "", NAME) else { return };
        let found = entity.find(&name).map(|found| found.map(ComponentInfo::component_type));
        let lookup_error = |name| lookup_error(name, entity.is_resources);
        match found {
            Some(Ok(ty)) if !self.held.contains(&ty) => self.values(ty, &name, value),
            None if self.decoded.options.keep_unknown && !self.unknowns.contains_key(&*name) => {
                let message = format_args!("keeping the {}", lookup_error(&name));
                self.decoded.report.warn(key, shortened(&name), message);
                self.budget.spend(value.source().len() as u64);
                let name = name.to_string();
                let text = value.source().to_owned();
                self.unknowns.insert(name.clone(), Unknown { name, text, is_disabled: false });
            }
            None if self.decoded.options.keep_unknown => {
                self.repeated(key, &name, "the component ")
            }
            Some(Ok(_)) => self.repeated(key, &name, "the component "),
            None if let Some(ty) = keyed_type(&name).filter(|_| !entity.is_resources) => {
                let whole = Name::Component(ty);
                let inside = Name::of(&name).map_key();
                let inside = shortened(inside.as_deref().unwrap_or_default());
                let message =
                    format_args!("only a path has brackets; write `{whole}: {{{inside}: ..}}`");
                self.decoded.report.error(key, shortened(&name), message)
            }
            _ => self.decoded.report.error(key, shortened(&name), lookup_error(&name)),
        }
    }

    fn values(&mut self, ty: &'static ComponentType, name: &str, node: Node<'_>) {
        self.held.push(ty);
        if let Some(rules) = ty.relation() {
            return self.edges(ty, rules, name, node);
        }
        let Some(shape) = ty.key_shape() else { return self.attach(ty.into(), Some(node)) };
        if node.form != Form::Map {
            let key = shape.spell(shape.parse("0").unwrap_or(0));
            let problem =
                format_args!("is an isotope, so it is written by key, as `{{{key}: (..)}}`");
            return self.decoded.report.error(node, name, format_args!("`{name}` {problem}"));
        }
        let mut seen = HashSet::new();
        for (at, value) in node.entries() {
            match isotope_key(shape, at) {
                Ok(key) if seen.insert(key) => self.attach(Attachment { ty, key }, Some(value)),
                Ok(_) => self.repeated(at, name, "the key "),
                Err(fix) => {
                    self.decoded.report.error(at, name, format!("`{name}` has no key {at}; {fix}"))
                }
            }
        }
    }

    fn edges(
        &mut self,
        ty: &'static ComponentType,
        rules: RelationRules,
        name: &str,
        map: Node<'_>,
    ) {
        if map.form != Form::Map {
            let problem = r#"is a relation, so it is written by target, as `{"id": (..)}`"#;
            return self.decoded.report.error(map, name, format_args!("`{name}` {problem}"));
        }
        let mut seen = HashSet::new();
        for (at, value) in map.entries() {
            let Some(id) = self.expect(at.text(), at, name, references::WANTED_TARGET) else {
                continue;
            };
            if !seen.insert(id.clone()) {
                self.repeated(at, name, "the target ");
            } else if rules.is_exclusive && seen.len() > 1 {
                self.decoded.report.error(at, name, format_args!("`{name}` {ONE_TARGET}"));
            } else {
                let edge = self.written_edge(ty, id.into(), at);
                self.attach(edge, Some(value));
            }
        }
    }

    /// An edge whose target is yet to be found.
    pub(super) fn written_edge(
        &mut self,
        ty: &'static ComponentType,
        id: Arc<str>,
        at: Node<'_>,
    ) -> Attachment {
        let Decoded { written, target_places, .. } = &mut self.decoded;
        self.budget.spend(id.len() as u64);
        written.written_targets.push(Some(id));
        target_places.push(at.span());
        Attachment::edge(ty, pending(target_places.len() as u32 - 1))
    }

    /// Gives the current entity a zero, and writes `node` onto it.
    fn attach(&mut self, attachment: Attachment, node: Option<Node<'_>>) {
        if let Some((row, node)) = self.push_zero(attachment).zip(node) {
            self.write(attachment, row, &[], node, &Trail::START);
        }
    }

    /// Gives the current entity a zero, and returns its row. Past the budget, it is only counted.
    #[inline]
    pub(super) fn push_zero(&mut self, Attachment { ty, key }: Attachment) -> Option<usize> {
        let Self { decoded: Decoded { written, options, .. }, budget, columns, .. } = self;
        budget.spend(ty.size() as u64)?;
        columns.resize(columns.len().max(ty.id + 1), None);
        let (index, _) = *columns[ty.id].get_or_insert_with(|| {
            written.batch.columns.push(BatchColumn::new(ty));
            let is_deep = |info| !nests_within(info, options.limits.depth.saturating_sub(1));
            (written.batch.columns.len() - 1, ty.info.is_some_and(is_deep))
        });
        let entity = written.len() as u32 - 1;
        let BatchColumn { values, owners } = &mut written.batch.columns[index];
        owners.push(Owner { entity, key, is_disabled: false });
        values.push_zeroed();
        Some(owners.len() - 1)
    }

    /// Writes `node` onto the place at `route` in a row.
    #[inline]
    pub(super) fn write(
        &mut self,
        attachment: Attachment,
        row: usize,
        route: &[usize],
        node: Node<'_>,
        trail: &Trail<'_>,
    ) {
        let Self { decoded: Decoded { written, report, options, .. }, budget, columns, .. } = self;
        let (index, may_be_deep) = columns[attachment.ty.id].expect("it has a row");
        let Some(value) = written.batch.columns[index].values.get_mut(row).reflect_mut() else {
            return;
        };
        let place = path::follow_mut(value, route).expect("every value has that route");
        let ids = &written.written_targets;
        walk::assign(&mut NodeReader { attachment, ids, report, budget }, place, node, trail);
        // Saving spells out what was omitted or implicit, which may nest deeper.
        let around = usize::from(attachment.ty.is_keyed());
        let limits = options.limits;
        if may_be_deep && Measure::within(value).depth + around > limits.depth {
            report.error(node, path_of(attachment, ids, trail), limits.too_deep().message);
        }
    }

    fn kind(&mut self, node: Node<'_>) {
        let Some(name) = self.expect(node.label(), node, "kind", "the name of a kind") else {
            return;
        };
        let Some(Ok(kind)) = registry().find_kind(&name) else {
            return self.decoded.report.error(
                node,
                "kind",
                why(|| registry().kind(&shortened(&name))),
            );
        };
        for ty in kind.required().chain([kind.component_type()]) {
            if !self.held.contains(&ty) {
                self.held.push(ty);
                self.attach(ty.into(), None);
            }
        }
    }

    fn disable(&mut self, entity: &WrittenEntity<'_>, node: Node<'_>) {
        let Some(name) = self.expect(node.label(), node, DISABLED, NAME) else { return };
        let mut refuse =
            |problem| self.decoded.report.error(node, DISABLED, format_args!("{node} {problem}"));
        let flag = match entity.component_named(node).map(ComponentInfo::component_type) {
            Some(ty) if ty.is_keyed() => return refuse(no_flag(ty)),
            Some(ty) if !self.held.contains(&ty) => {
                return refuse("is not among this entity's components; add it, or remove it here");
            }
            // Past the budget, values are only counted.
            Some(_) if self.budget.is_exceeded() => return,
            Some(ty) => {
                let column =
                    self.decoded.written.batch.columns.iter_mut().find(|column| column.ty() == ty);
                column
                    .and_then(|column| column.owners.last_mut())
                    .map(|owner| &mut owner.is_disabled)
            }
            None => self.unknowns.get_mut(&*name).map(|unknown| &mut unknown.is_disabled),
        };
        match flag {
            Some(true) => self.repeated(node, DISABLED, ""),
            Some(flag) => *flag = true,
            None if let Some(ty) = keyed_type(&name) => {
                self.decoded.report.error(node, DISABLED, format_args!("{node} {}", no_flag(ty)))
            }
            None => self.decoded.report.error(node, DISABLED, lookup_error(&name, false)),
        }
    }
}

pub(super) const ONE_TARGET: &str = "is exclusive, so an entity has one target at most; keep one";
pub(super) const NAME: &str = "the name of a component";
pub(super) const DISABLED: &str = "disabled_components";

/// The type of a name like `Ammo[Primary]` or `Likes[bob]`.
fn keyed_type(name: &str) -> Option<&'static ComponentType> {
    if !name.contains('[') {
        return None;
    }
    Name::of(name).ty().filter(|ty| ty.is_keyed())
}

/// For a type that has keys.
pub(crate) fn no_flag(ty: &ComponentType) -> &'static str {
    if ty.relation().is_some() {
        "is a relation, which has no flag; disable its entity"
    } else {
        "is an isotope, which has no flag; disable its entity"
    }
}

/// The error of a lookup, which is made only when it is printed.
pub(super) fn why<T>(lookup: impl Fn() -> Result<T, Error>) -> impl Display {
    fmt::from_fn(move |f| lookup().map_or_else(|error| error.fmt(f), |_| Ok(())))
}

fn lookup_error(name: &str, is_resource: bool) -> impl Display {
    let lookup = if is_resource { Registry::resource } else { Registry::get };
    why(move || lookup(registry(), &shortened(name)))
}

/// Whether every value of the type nests at most `levels` deep.
fn nests_within(info: &TypeInfo, levels: usize) -> bool {
    let is_foreign = matches!(info.shape, Shape::Leaf(LeafType::Foreign(_)));
    levels > 0 && !is_foreign && info.inner_types().all(|inner| nests_within(inner, levels - 1))
}
