//! Reading one entity: its keys and its components.

use std::collections::{BTreeMap, HashSet};

use vixen_ecs::__private::{
    Attachment, BatchColumn, BatchEntity, ComponentType, Key, KeyShape, NumberType, Owner, advice,
};
use vixen_ecs::registry;

use super::decode::Decoder;
use super::number;
use super::tree::{Form, Node, shortened};
use crate::contents::{Contents, file_name};
use crate::origin::Unknown;
use crate::weight::Weight;
use crate::{Diagnostic, ReadOptions};

const KEYS: [&str; 6] = ["id", "parent", "kind", "disabled", "components", "disabled_components"];

impl Decoder {
    /// The value of each of `keys` in a scene or an entity, which is called `what`.
    pub(super) fn keys<'t, const N: usize>(
        &mut self,
        node: Node<'t>,
        what: &str,
        keys: [&'static str; N],
    ) -> [Option<Node<'t>>; N] {
        let mut values = [None; N];
        let is_group = node.form() == Form::Fields || node.form() == Form::Tuple && node.is_empty();
        if !is_group || node.name().is_some_and(|name| !name.eq_ignore_ascii_case(what)) {
            self.expected(node, format_args!("the {what}, as `({}: .., ..)`", keys[0]));
            return values;
        }
        for (key, value) in node.entries() {
            let name = key.word().unwrap_or_default();
            match keys.iter().position(|known| *known == name) {
                Some(index) if values[index].is_none() => values[index] = Some(value),
                Some(_) => self
                    .error_at(key, Some(name), || format!("`{name}` is given twice; remove one")),
                None => self.error_at(key, Some(name), || match registry().find(name) {
                    Some(_) => {
                        format!("`{name}` is a component; put it inside `components: {{..}}`")
                    }
                    None if name == "enabled" => {
                        "there is no key `enabled`; to switch an entity off, write `disabled: true`"
                            .to_owned()
                    }
                    None => format!(
                        "the {what} has no key {}; {}",
                        key.describe(),
                        advice(name, keys.into_iter())
                    ),
                }),
            }
        }
        values
    }
}

/// A scene that is being read.
pub(super) struct Builder<'a> {
    pub(super) contents: Contents,
    pub(super) decoder: Decoder,
    pub(super) options: &'a ReadOptions,
    /// By the type's id: its column, and whether its values can nest without bound.
    columns: Vec<Option<(usize, bool)>>,
    /// The components of the current entity, and its unknown ones.
    held: Vec<&'static ComponentType>,
    unknowns: BTreeMap<String, Unknown>,
}

impl<'a> Builder<'a> {
    pub(super) fn new(options: &'a ReadOptions, decoder: Decoder) -> Self {
        Self {
            contents: Contents::default(),
            decoder,
            options,
            columns: Vec::new(),
            held: Vec::new(),
            unknowns: BTreeMap::new(),
        }
    }

    pub(super) fn entity(&mut self, node: Node<'_>) {
        let (decoder, index) = (&mut self.decoder, self.contents.len() as u32);
        let defined = node.entry("id").and_then(Node::text).map(|id| decoder.ids.define(id, index));
        (decoder.entity, decoder.id, decoder.key) = (index, defined.clone().map(|(id, _)| id), "");
        let [id, parent, kind, disabled, components, disabled_components] =
            decoder.keys(node, "entity", KEYS);

        decoder.key = "id";
        match (id, defined) {
            (Some(node), Some((_, false))) => decoder.error(node, || {
                format!("the id {} is given twice; rename one", shortened(node.source()))
            }),
            (Some(node), None) => decoder.expected(node, "an id in double quotes"),
            _ => {}
        }
        decoder.key = "parent";
        decoder.ids.parent_spans.extend(parent.map(|node| (index, node.span())));
        let parent = parent.and_then(|node| decoder.reference(node, None));
        decoder.key = "disabled";
        let is_disabled = disabled.is_some_and(|node| decoder.flag(node));
        self.contents.batch.entities.push(BatchEntity { parent, is_disabled });
        self.contents.ids.push(decoder.id.clone());

        self.held.clear();
        components.inspect(|&node| self.components(node));
        kind.inspect(|&node| self.kind(node));
        disabled_components.inspect(|&node| self.disable(node));
        if !self.unknowns.is_empty() {
            self.contents
                .unknowns
                .push((index, std::mem::take(&mut self.unknowns).into_values().collect()));
        }
    }

    fn components(&mut self, map: Node<'_>) {
        self.decoder.key = "components";
        if map.form() != Form::Map {
            return self.decoder.expected(map, "the components, as `{Name: (..), ..}`");
        }
        self.decoder.key = "";
        for (key, value) in map.entries() {
            let Some(name) = key.label() else {
                self.decoder.expected(key, "the name of a component");
                continue;
            };
            let is_repeat =
                match registry().find(name).map(|found| found.map(|info| info.component_type())) {
                    Some(Ok(ty)) if self.held.contains(&ty) => true,
                    Some(Ok(ty)) => {
                        self.component(ty, Some(value));
                        false
                    }
                    None if self.options.keep_unknown => self.keep(name, key, value),
                    _ => {
                        self.decoder.error_at(key, Some(name), || lookup_error(name));
                        false
                    }
                };
            if is_repeat {
                self.decoder.error_at(key, Some(name), || {
                    format!("the component {} is given twice; remove one", key.describe())
                });
            }
        }
    }

    /// Keeps an unknown component, and says whether the entity had it already.
    fn keep(&mut self, name: &str, key: Node<'_>, value: Node<'_>) -> bool {
        let warning = Diagnostic::warning(format_args!("keeping the {}", lookup_error(name)));
        self.decoder
            .report
            .warn(key.span(), warning.within(self.decoder.id.clone(), shortened(name)));
        self.decoder.spend(value.source().len());
        let mentions = value.texts().map(str::to_owned).collect();
        let unknown = Unknown {
            name: name.to_owned(),
            text: value.source().to_owned(),
            is_disabled: false,
            mentions,
        };
        self.unknowns.insert(name.to_owned(), unknown).is_some()
    }

    fn component(&mut self, ty: &'static ComponentType, node: Option<Node<'_>>) {
        self.held.push(ty);
        let (Some(shape), Some(map)) = (ty.key_shape(), node) else {
            return self.attachment(ty.into(), node);
        };
        let name = file_name(ty).unwrap_or_default();
        if map.form() != Form::Map {
            return self.decoder.error_at(map, Some(name), || {
                format!(
                    "`{name}` is an isotope, so it is written by key, as `{{{}: (..)}}`",
                    shape.spell(shape.parse("0").unwrap_or(0))
                )
            });
        }
        let mut seen = HashSet::new();
        for (key, value) in map.entries() {
            match isotope_key(shape, key) {
                Ok(parsed) if seen.insert(parsed) => {
                    self.attachment(Attachment { ty, key: parsed }, Some(value))
                }
                Ok(_) => self.decoder.error_at(key, Some(name), || {
                    format!("the key {} is given twice; remove one", key.describe())
                }),
                Err(advice) => self.decoder.error_at(key, Some(name), || {
                    format!("`{name}` has no key {}; {advice}", key.describe())
                }),
            }
        }
    }

    /// The column of `ty`, and whether its values can nest without bound.
    fn column(&mut self, ty: &'static ComponentType) -> (usize, bool) {
        self.columns.resize(self.columns.len().max(ty.id + 1), None);
        *self.columns[ty.id].get_or_insert_with(|| {
            self.contents.batch.columns.push(BatchColumn::new(ty));
            let may_be_deep = ty
                .info
                .is_some_and(|info| !nests_within(info, self.options.max_depth.saturating_sub(1)));
            (self.contents.batch.columns.len() - 1, may_be_deep)
        })
    }

    /// Adds a zeroed value, and fills it from `node` if there is one.
    fn attachment(&mut self, attachment: Attachment, node: Option<Node<'_>>) {
        if !self.decoder.spend(attachment.ty.size()) {
            return;
        }
        let (column, may_be_deep) = self.column(attachment.ty);
        let (column, decoder) = (&mut self.contents.batch.columns[column], &mut self.decoder);
        decoder.attachment = Some((attachment, column.owners.len()));
        column.owners.push(Owner {
            entity: decoder.entity,
            key: attachment.key,
            is_disabled: false,
        });
        match (column.values.push_zeroed().reflect_mut(), node) {
            (Some(value), Some(node)) => {
                decoder.value(value, node);
                // Saving spells out what was omitted or implicit, which may nest deeper.
                if may_be_deep
                    && Weight::within(value).depth
                        + usize::from(attachment.ty.key_shape().is_some())
                        > self.options.max_depth
                {
                    decoder.error(node, || self.options.too_deep().message);
                }
            }
            (Some(_), None) if file_name(attachment.ty).is_some() => decoder.note(None, 0..0),
            _ => {}
        }
        decoder.attachment = None;
    }

    fn kind(&mut self, node: Node<'_>) {
        self.decoder.key = "kind";
        let Some(name) = node.label() else {
            return self.decoder.expected(node, "the name of a kind");
        };
        let Some(Ok(kind)) = registry().find_kind(name) else {
            return self.decoder.error(node, || {
                registry()
                    .kind(&shortened(name))
                    .err()
                    .map(|error| error.to_string())
                    .unwrap_or_default()
            });
        };
        self.attachment(kind.component_type().into(), None);
        for ty in kind.required() {
            if !self.held.contains(&ty) {
                self.component(ty, None);
            }
        }
    }

    fn disable(&mut self, list: Node<'_>) {
        self.decoder.key = "disabled_components";
        if list.form() != Form::List {
            return self.decoder.expected(list, "a list of names, as `[Light]`");
        }
        for node in list.children() {
            let Some(name) = node.label() else {
                self.decoder.expected(node, "the name of a component");
                continue;
            };
            let flag =
                match registry().find(name).map(|found| found.map(|info| info.component_type())) {
                    Some(Ok(ty)) if ty.key_shape().is_some() => {
                        Err("is an isotope, which has no flag; disable its entity")
                    }
                    Some(Ok(ty)) if self.held.contains(&ty) => {
                        let (column, _) = self.column(ty);
                        Ok(self.contents.batch.columns[column]
                            .owners
                            .last_mut()
                            .map(|owner| &mut owner.is_disabled))
                    }
                    None if self.unknowns.contains_key(name) => {
                        Ok(self.unknowns.get_mut(name).map(|kept| &mut kept.is_disabled))
                    }
                    Some(Ok(_)) => {
                        Err("is not among this entity's components; add it, or remove it here")
                    }
                    _ => {
                        self.decoder.error(node, || lookup_error(name));
                        continue;
                    }
                };
            let is_repeat = flag.map(|flag| flag.is_some_and(|flag| std::mem::replace(flag, true)));
            // Past the budget, values are only counted, so the flag may be an earlier entity's.
            match is_repeat {
                Ok(true) if self.decoder.spend(0) => self
                    .decoder
                    .error(node, || format!("{} is given twice; remove one", node.describe())),
                Err(problem) => {
                    self.decoder.error(node, || format!("{} {problem}", node.describe()))
                }
                Ok(_) => {}
            }
        }
    }
}

/// Why `name` is not the name of exactly one component.
fn lookup_error(name: &str) -> String {
    registry().get(&shortened(name)).err().map(|error| error.to_string()).unwrap_or_default()
}

pub(crate) fn isotope_key(shape: &KeyShape, key: Node<'_>) -> Result<Key, String> {
    match number::parse(key.source(), NumberType::I128) {
        Ok(number) if key.form() == Form::Number => shape.parse(&number.to_string()),
        _ => shape.parse(key.label().unwrap_or_default()),
    }
}

/// Whether every value of the type nests at most `levels` deep.
fn nests_within(info: &vixen_ecs::TypeInfo, levels: usize) -> bool {
    let in_variants = info.variants().iter().flat_map(|variant| variant.fields());
    let mut inner = info
        .fields()
        .iter()
        .chain(in_variants)
        .map(|field| field.type_info())
        .chain(info.element());
    levels > 0 && inner.all(|inner| nests_within(inner, levels - 1))
}
