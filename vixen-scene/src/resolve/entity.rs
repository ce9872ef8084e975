//! Resolving one entity after another: its keys and its components.

use std::collections::{BTreeMap, HashSet};
use std::fmt::{self, Display};
use std::mem;

use vixen_ecs::__private::walk::{self, Trail};
use vixen_ecs::__private::{Attachment, BatchColumn, BatchEntity, ComponentType, Owner};
use vixen_ecs::{ComponentInfo, Error, TypeInfo, registry};

use super::ReadOptions;
use super::names::{component_named, isotope_key};
use super::references::{self, Ids, mention};
use super::value::{Budget, FLAG, ValueReader};
use crate::contents::{Contents, Measure, Unknown, path_of};
use crate::diagnostic::{Report, shortened};
use crate::document::WrittenEntity;
use crate::syntax::{Form, Node, Tree};

#[derive(Default)]
pub(super) struct Resolver {
    options: ReadOptions,
    contents: Contents,
    report: Report,
    ids: Ids,
    pub(super) budget: Budget,
    /// By the type's id: its column, and whether its values can nest past the limit.
    columns: Vec<Option<(usize, bool)>>,
    /// The components of the current entity, and its unknown ones.
    held: Vec<&'static ComponentType>,
    unknowns: BTreeMap<String, Unknown>,
}

impl Resolver {
    pub(super) fn new(options: ReadOptions, allowed: u64) -> Self {
        Self { options, budget: Budget { spent: 0, allowed }, ..Self::default() }
    }

    pub(super) fn finish(mut self, tree: &Tree<'_>) -> (Contents, Report) {
        references::resolve(&self.ids, &mut self.contents, tree, &mut self.report);
        (self.contents.settle(), self.report)
    }

    /// Passes on what was `found` in `node`, and reports it if that is nothing.
    fn expect<T>(&mut self, found: Option<T>, node: Node<'_>, key: &str, what: &str) -> Option<T> {
        if found.is_none() {
            self.report.error(node, key, node.unexpected(what));
        }
        found
    }

    fn repeated(&mut self, node: Node<'_>, path: &str, what: &str) {
        let message = format_args!("{what}{node} is given twice; remove one");
        self.report.error(node, shortened(path), message);
    }

    pub(super) fn entity(&mut self, entity: &WrittenEntity<'_>) {
        let index = self.contents.len() as u32;
        self.report.entity = None;
        if let Some(node) = entity.id {
            self.id(node, index);
        }
        self.contents.ids.push(self.report.entity.clone());
        entity.check(&mut self.report);
        let parent =
            entity.parent.and_then(|it| self.expect(mention(it), it, "parent", references::WANTED));
        let disabled = entity.disabled.and_then(|it| self.expect(it.flag(), it, "disabled", FLAG));
        let described =
            BatchEntity { parent: parent.flatten(), is_disabled: disabled == Some(true) };
        self.contents.batch.entities.push(described);

        self.held.clear();
        let components =
            self.group(entity.components, Form::Map, "components", "`{Name: (..), ..}`");
        for (key, value) in components.into_iter().flat_map(Node::entries) {
            self.component(key, value);
        }
        if let Some(name) = entity.kind {
            self.kind(name);
        }
        let names = self.group(entity.disabled_components, Form::List, DISABLED, "`[Light]`");
        for name in names.into_iter().flat_map(Node::children) {
            self.disable(name);
        }
        if !self.unknowns.is_empty() {
            let unknowns = mem::take(&mut self.unknowns).into_values();
            self.contents.unknowns.push((index, unknowns.collect()));
        }
    }

    fn group<'t>(
        &mut self,
        node: Option<Node<'t>>,
        form: Form,
        key: &str,
        example: &str,
    ) -> Option<Node<'t>> {
        if let Some(node) = node.filter(|node| node.form != form) {
            self.report.error(node, key, node.unexpected(format_args!("a group like {example}")));
        }
        node.filter(|node| node.form == form)
    }

    fn id(&mut self, node: Node<'_>, entity: u32) {
        self.report.entity =
            self.expect(node.text(), node, "id", "an id in double quotes").map(Into::into);
        if let Some(id) = self.report.entity.clone()
            && *self.ids.entry(id).or_insert(entity) != entity
        {
            let id = shortened(node.source());
            self.report.error(node, "id", format_args!("the id {id} is given twice; rename one"));
        }
    }

    fn component(&mut self, key: Node<'_>, value: Node<'_>) {
        let Some(name) = self.expect(key.label(), key, "", NAME) else { return };
        let found = registry().find(&name).map(|found| found.map(ComponentInfo::component_type));
        match found {
            Some(Ok(ty)) if !self.held.contains(&ty) => self.values(ty, &name, value),
            None if self.options.keep_unknown && !self.unknowns.contains_key(&*name) => {
                let message = format_args!("keeping the {}", lookup_error(&name));
                self.report.warn(key, shortened(&name), message);
                self.budget.spend(value.source().len());
                let (name, text) = (name.to_string(), value.source().to_owned());
                self.unknowns.insert(name.clone(), Unknown { name, text, is_disabled: false });
            }
            None if self.options.keep_unknown => self.repeated(key, &name, "the component "),
            Some(Ok(_)) => self.repeated(key, &name, "the component "),
            _ => self.report.error(key, shortened(&name), lookup_error(&name)),
        }
    }

    fn values(&mut self, ty: &'static ComponentType, name: &str, node: Node<'_>) {
        self.held.push(ty);
        let Some(shape) = ty.key_shape() else { return self.attach(ty.into(), Some(node)) };
        if node.form != Form::Map {
            let key = shape.spell(shape.parse("0").unwrap_or(0));
            let problem =
                format_args!("is an isotope, so it is written by key, as `{{{key}: (..)}}`");
            return self.report.error(node, name, format_args!("`{name}` {problem}"));
        }
        let mut seen = HashSet::new();
        for (at, value) in node.entries() {
            match isotope_key(shape, at) {
                Ok(key) if seen.insert(key) => self.attach(Attachment { ty, key }, Some(value)),
                Ok(_) => self.repeated(at, name, "the key "),
                Err(fix) => self.report.error(at, name, format!("`{name}` has no key {at}; {fix}")),
            }
        }
    }

    /// Gives the current entity a zero, and writes `node` onto it.
    fn attach(&mut self, attachment: Attachment, node: Option<Node<'_>>) {
        let Self { options: ReadOptions { limits, .. }, contents, report, budget, columns, .. } =
            self;
        let (Attachment { ty, key }, entity) = (attachment, contents.len() as u32 - 1);
        if !budget.spend(ty.size()) {
            return;
        }
        columns.resize(columns.len().max(ty.id + 1), None);
        let (index, may_be_deep) = *columns[ty.id].get_or_insert_with(|| {
            contents.batch.columns.push(BatchColumn::new(ty));
            let is_deep = |info| !nests_within(info, limits.depth.saturating_sub(1));
            (contents.batch.columns.len() - 1, ty.info.is_some_and(is_deep))
        });
        let BatchColumn { values, owners } = &mut contents.batch.columns[index];
        owners.push(Owner { entity, key, is_disabled: false });
        let Some((value, node)) = values.push_zeroed().reflect_mut().zip(node) else { return };
        walk::assign(&mut ValueReader { attachment, report, budget }, value, node, &Trail::START);
        // Saving spells out what was omitted or implicit, which may nest deeper.
        let around = usize::from(ty.key_shape().is_some());
        if may_be_deep && Measure::within(value).depth + around > limits.depth {
            report.error(node, path_of(attachment, &Trail::START), limits.too_deep().message);
        }
    }

    fn kind(&mut self, node: Node<'_>) {
        let Some(name) = self.expect(node.label(), node, "kind", "the name of a kind") else {
            return;
        };
        let Some(Ok(kind)) = registry().find_kind(&name) else {
            return self.report.error(node, "kind", why(|| registry().kind(&shortened(&name))));
        };
        for ty in kind.required().chain([kind.component_type()]) {
            if !self.held.contains(&ty) {
                self.held.push(ty);
                self.attach(ty.into(), None);
            }
        }
    }

    fn disable(&mut self, node: Node<'_>) {
        let Some(name) = self.expect(node.label(), node, DISABLED, NAME) else { return };
        let mut refuse =
            |problem| self.report.error(node, DISABLED, format_args!("{node} {problem}"));
        let flag = match component_named(node).map(ComponentInfo::component_type) {
            Some(ty) if ty.key_shape().is_some() => {
                return refuse("is an isotope, which has no flag; disable its entity");
            }
            Some(ty) if !self.held.contains(&ty) => {
                return refuse("is not among this entity's components; add it, or remove it here");
            }
            // Past the budget, values are only counted.
            Some(_) if !self.budget.spend(0) => return,
            Some(ty) => {
                let column = self.contents.batch.columns.iter_mut().find(|it| it.ty() == ty);
                column.and_then(|it| it.owners.last_mut()).map(|it| &mut it.is_disabled)
            }
            None => self.unknowns.get_mut(&*name).map(|it| &mut it.is_disabled),
        };
        match flag {
            Some(true) => self.repeated(node, DISABLED, ""),
            Some(flag) => *flag = true,
            None => self.report.error(node, DISABLED, lookup_error(&name)),
        }
    }
}

const NAME: &str = "the name of a component";
const DISABLED: &str = "disabled_components";

/// The error of a lookup, which is made only when it is printed.
fn why(lookup: impl Fn() -> Result<&'static ComponentInfo, Error>) -> impl Display {
    fmt::from_fn(move |f| lookup().map_or_else(|error| error.fmt(f), |_| Ok(())))
}

fn lookup_error(name: &str) -> impl Display {
    why(move || registry().get(&shortened(name)))
}

/// Whether every value of the type nests at most `levels` deep.
fn nests_within(info: &TypeInfo, levels: usize) -> bool {
    levels > 0 && info.inner_types().all(|inner| nests_within(inner, levels - 1))
}
