//! Resolving one entity after another: its keys and its components.

use std::collections::{BTreeMap, HashSet};
use std::mem;

use vixen_ecs::__private::walk::{self, Trail};
use vixen_ecs::__private::{
    Attachment, BatchColumn, BatchEntity, ComponentType, Key, KeyShape, Owner,
};
use vixen_ecs::{ComponentInfo, TypeInfo, registry};

use super::ReadOptions;
use super::references::{Ids, mention};
use super::value::{Budget, ValueReader};
use crate::contents::{Contents, Measure, Unknown, path_of};
use crate::diagnostic::{Report, shortened};
use crate::document::WrittenEntity;
use crate::syntax::{Form, Node, Tree, number};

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
        let (contents, report, ids, columns, held, unknowns) = Default::default();
        Self {
            options,
            contents,
            report,
            ids,
            budget: Budget { spent: 0, allowed },
            columns,
            held,
            unknowns,
        }
    }

    pub(super) fn finish(mut self, tree: &Tree<'_>) -> (Contents, Report) {
        self.ids.resolve(&mut self.contents, tree, &mut self.report);
        (self.contents.settle(), self.report)
    }

    fn expected(&mut self, node: Node<'_>, key: &str, wanted: &str) {
        self.report.error(node.span(), key, || node.unexpected(wanted));
    }

    fn repeated(&mut self, node: Node<'_>, path: &str, what: &str) {
        self.report.error(node.span(), shortened(path), || {
            format!("{what}{} is given twice; remove one", node.describe())
        });
    }

    pub(super) fn entity(&mut self, entity: &WrittenEntity<'_>) {
        let index = self.contents.len() as u32;
        self.report.entity = entity.id.and_then(Node::text).map(Into::into);
        self.contents.ids.push(self.report.entity.clone());
        entity.check(&mut self.report);
        match (entity.id, self.report.entity.clone()) {
            (Some(node), None) => self.expected(node, "id", "an id in double quotes"),
            (Some(node), Some(id)) if !self.ids.define(&id, index) => {
                self.report.error(node.span(), "id", || {
                    format!("the id {} is given twice; rename one", shortened(node.source()))
                });
            }
            _ => {}
        }
        let parent = entity.parent.and_then(|node| {
            mention(node).unwrap_or_else(|wanted| {
                self.expected(node, "parent", wanted);
                None
            })
        });
        if let Some(node) = entity.disabled.filter(|node| node.flag().is_none()) {
            self.expected(node, "disabled", "`true` or `false`");
        }
        let is_disabled = entity.disabled.and_then(Node::flag) == Some(true);
        self.contents.batch.entities.push(BatchEntity { parent, is_disabled });

        self.held.clear();
        if let Some(map) = entity.components {
            self.components(map);
        }
        if let Some(name) = entity.kind {
            self.kind(name);
        }
        if let Some(list) = entity.disabled_components {
            self.disable(list);
        }
        if !self.unknowns.is_empty() {
            self.contents
                .unknowns
                .push((index, mem::take(&mut self.unknowns).into_values().collect()));
        }
    }

    fn components(&mut self, map: Node<'_>) {
        if map.form != Form::Map {
            return self.expected(map, "components", "the components, as `{Name: (..), ..}`");
        }
        for (key, value) in map.entries() {
            let Some(name) = key.label() else {
                self.expected(key, "", "the name of a component");
                continue;
            };
            match registry().find(&name).map(|found| found.map(ComponentInfo::component_type)) {
                Some(Ok(ty)) if self.held.contains(&ty) => {
                    self.repeated(key, &name, "the component ")
                }
                Some(Ok(ty)) => self.component(ty, &name, value),
                None if self.unknowns.contains_key(&*name) => {
                    self.repeated(key, &name, "the component ")
                }
                None if self.options.keep_unknown => {
                    self.report.warn(
                        key.span(),
                        shortened(&name),
                        format_args!("keeping the {}", lookup_error(&name)),
                    );
                    self.budget.spend(value.source().len());
                    let (name, text) = (name.into_owned(), value.source().to_owned());
                    self.unknowns.insert(name.clone(), Unknown { name, text, is_disabled: false });
                }
                _ => self.report.error(key.span(), shortened(&name), || lookup_error(&name)),
            }
        }
    }

    fn component(&mut self, ty: &'static ComponentType, name: &str, node: Node<'_>) {
        self.held.push(ty);
        let Some(shape) = ty.key_shape() else { return self.attach(ty.into(), Some(node)) };
        if node.form != Form::Map {
            return self.report.error(node.span(), name, || {
                let example = shape.spell(shape.parse("0").unwrap_or(0));
                format!("`{name}` is an isotope, so it is written by key, as `{{{example}: (..)}}`")
            });
        }
        let mut seen = HashSet::new();
        for (written, value) in node.entries() {
            match isotope_key(shape, written) {
                Ok(key) if seen.insert(key) => self.attach(Attachment { ty, key }, Some(value)),
                Ok(_) => self.repeated(written, name, "the key "),
                Err(advice) => self.report.error(written.span(), name, || {
                    format!("`{name}` has no key {}; {advice}", written.describe())
                }),
            }
        }
    }

    /// The column of `ty`, and whether its values can nest past the limit.
    fn column(&mut self, ty: &'static ComponentType) -> (usize, bool) {
        self.columns.resize(self.columns.len().max(ty.id + 1), None);
        *self.columns[ty.id].get_or_insert_with(|| {
            self.contents.batch.columns.push(BatchColumn::new(ty));
            let levels = self.options.limits.depth.saturating_sub(1);
            (
                self.contents.batch.columns.len() - 1,
                ty.info.is_some_and(|info| !nests_within(info, levels)),
            )
        })
    }

    /// Gives the current entity a zero, and writes `node` onto it.
    fn attach(&mut self, attachment: Attachment, node: Option<Node<'_>>) {
        if !self.budget.spend(attachment.ty.size()) {
            return;
        }
        let ((column, may_be_deep), entity) =
            (self.column(attachment.ty), self.contents.len() as u32 - 1);
        let column = &mut self.contents.batch.columns[column];
        column.owners.push(Owner { entity, key: attachment.key, is_disabled: false });
        let Some((value, node)) = column.values.push_zeroed().reflect_mut().zip(node) else {
            return;
        };
        let mut reader =
            ValueReader { attachment, report: &mut self.report, budget: &mut self.budget };
        walk::assign(&mut reader, value, node, &Trail::START);
        // Saving spells out what was omitted or implicit, which may nest deeper.
        let (limits, map) = (self.options.limits, usize::from(attachment.ty.key_shape().is_some()));
        if may_be_deep && Measure::within(value).depth + map > limits.depth {
            self.report.error(node.span(), path_of(attachment, &Trail::START), || {
                limits.too_deep().message
            });
        }
    }

    fn kind(&mut self, node: Node<'_>) {
        let Some(name) = node.label() else {
            return self.expected(node, "kind", "the name of a kind");
        };
        let Some(Ok(kind)) = registry().find_kind(&name) else {
            return self
                .report
                .error(node.span(), "kind", || explain(registry().kind(&shortened(&name))));
        };
        for ty in kind.required().chain([kind.component_type()]) {
            if !self.held.contains(&ty) {
                self.held.push(ty);
                self.attach(ty.into(), None);
            }
        }
    }

    fn disable(&mut self, list: Node<'_>) {
        const KEY: &str = "disabled_components";
        if list.form != Form::List {
            return self.expected(list, KEY, "a list of names, as `[Light]`");
        }
        for node in list.children() {
            let Some(name) = node.label() else {
                self.expected(node, KEY, "the name of a component");
                continue;
            };
            let problem = match component_named(node).map(ComponentInfo::component_type) {
                Some(ty) if ty.key_shape().is_some() => {
                    "is an isotope, which has no flag; disable its entity"
                }
                Some(ty) if !self.held.contains(&ty) => {
                    "is not among this entity's components; add it, or remove it here"
                }
                // Past the budget, values are only counted.
                Some(_) if !self.budget.spend(0) => continue,
                known => {
                    let flag = match known.map(|ty| self.column(ty).0) {
                        Some(at) => self.contents.batch.columns[at]
                            .owners
                            .last_mut()
                            .map(|it| &mut it.is_disabled),
                        None => self.unknowns.get_mut(&*name).map(|it| &mut it.is_disabled),
                    };
                    match flag.map(|flag| mem::replace(flag, true)) {
                        Some(true) => self.repeated(node, KEY, ""),
                        Some(false) => {}
                        None => self.report.error(node.span(), KEY, || lookup_error(&name)),
                    }
                    continue;
                }
            };
            self.report.error(node.span(), KEY, || format!("{} {problem}", node.describe()));
        }
    }
}

fn explain(lookup: Result<&ComponentInfo, vixen_ecs::Error>) -> String {
    lookup.err().map(|error| error.to_string()).unwrap_or_default()
}

/// Why `name` is not the name of exactly one component.
fn lookup_error(name: &str) -> String {
    explain(registry().get(&shortened(name)))
}

/// The component that a name in a file stands for, if it is known.
pub(crate) fn component_named(name: Node<'_>) -> Option<&'static ComponentInfo> {
    registry().find(&name.label()?)?.ok()
}

/// The value of the entity's component of this type, if it is written.
pub(crate) fn value_of<'t>(entity: &WrittenEntity<'t>, ty: &ComponentType) -> Option<Node<'t>> {
    let is_named = |key| component_named(key).is_some_and(|info| info.component_type() == ty);
    entity.entries().find(|&(key, _)| is_named(key)).map(|(_, value)| value)
}

/// The key that is written, or advice on what to write instead.
pub(crate) fn isotope_key(shape: &KeyShape, key: Node<'_>) -> Result<Key, String> {
    match number::integer(key.source()) {
        Ok((is_negative, magnitude)) => {
            shape.parse(&format!("{}{magnitude}", if is_negative { "-" } else { "" }))
        }
        Err(_) => shape.parse(&key.label().unwrap_or_default()),
    }
}

/// Whether every value of the type nests at most `levels` deep.
fn nests_within(info: &TypeInfo, levels: usize) -> bool {
    levels > 0 && info.inner_types().all(|inner| nests_within(inner, levels - 1))
}
