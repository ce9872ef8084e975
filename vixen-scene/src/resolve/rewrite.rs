//! Writing a migrated instance or part back as overrides. Today's types say what `set` can name.

use std::collections::HashSet;
use std::sync::Arc;

use vixen_ecs::__dynamic::walk::{self, Group};
use vixen_ecs::__dynamic::{ComponentType, Values, path};
use vixen_ecs::{Entity, Reflect, registry};

use super::layout::{whole_pieces, written_at};
use super::{name_of_key, read_alone};
use crate::contents::{Name, Printer, reference, target};
use crate::diagnostic::{Diagnostic, Failure};
use crate::document::{KeyEdit, Splices, WrittenEntity, group_of};
use crate::migration::{ANY_DEPTH, MigratedInstance, is_same_component};
use crate::syntax::literal::{push_name, push_text, spelt};
use crate::syntax::pieces::has_comments;
use crate::syntax::{self, Node, Tree};

/// A label, and unless it is in `remove` the text of a value.
type Said = (String, Option<String>);

/// A reference that would have to be written has no id in the row's file.
struct Unnamed;

/// A value that has been read from its text. Its references are offsets in that.
struct Typed<'t> {
    node: Node<'t>,
    values: Values,
}

impl<'t> Typed<'t> {
    fn read(ty: &'static ComponentType, node: Node<'t>) -> Option<Self> {
        let mut values = Values::with_capacity(ty, 1);
        read_alone(values.push_zeroed().reflect_mut()?, node).ok()?;
        Some(Self { node, values })
    }

    fn value(&self) -> &dyn Reflect {
        self.values.get(0).reflect().expect("it was read")
    }

    fn differences(&self, other: &Self) -> Vec<Vec<usize>> {
        differences(self.value(), other.value(), &|own, theirs| {
            self.id_at(own) == other.id_at(theirs)
        })
    }

    fn id_at(&self, reference: Entity) -> Option<String> {
        let offset = Some(target(reference)).filter(|_| !reference.is_none())?;
        Some(self.node.tree.leaf(offset).text()?.into_owned())
    }
}

/// One value as each side of a [`MigratedInstance`] has it.
#[derive(Clone, Copy)]
struct Sides<'t> {
    wanted: Node<'t>,
    given: Option<Node<'t>>,
    shaken: Option<Node<'t>>,
    spoken: Option<Node<'t>>,
    unspoken: Option<Node<'t>>,
}

struct Rewriter<'a> {
    row: &'a WrittenEntity<'a>,
    migrated: &'a MigratedInstance,
    components: Vec<Said>,
    sets: Vec<Said>,
    removals: Vec<Said>,
}

pub(super) fn as_overrides(
    row: &WrittenEntity<'_>,
    migrated: &MigratedInstance,
    splices: &mut Splices,
) -> Result<(), Failure> {
    let mut rewriter =
        Rewriter { row, migrated, components: Vec::new(), sets: Vec::new(), removals: Vec::new() };
    for name in &migrated.changed {
        rewriter.component(name).map_err(|Unnamed| {
            let error = Diagnostic::error(
                "the migrations would have this row repeat a reference of its prefab, and cannot tell its id here; give the instance an id, or write the whole component in `components`",
            );
            (row.node.span(), error.within(None, name))
        })?;
    }
    let is_changed = |label: &str| migrated.changed.iter().any(|name| lies_in(label, name));
    let Rewriter { components, sets, removals, .. } = rewriter;
    let mut keys = Vec::new();
    for (key, group, said) in [
        ("components", row.components, components),
        ("set", row.set, sets),
        ("remove", row.remove, removals),
    ] {
        keys.extend(regroup(row, key, group, said, &is_changed, splices));
    }
    if let Some(names) = &migrated.disabled {
        let names = Vec::from_iter(names.iter().map(|name| spelt(push_name, name)));
        keys.push(("disabled_components", Some(group_of("disabled_components", &names))));
    }
    splices.edit_keys(row, keys);
    Ok(())
}

/// Whether a name or a path starts with this component.
fn lies_in(label: &str, component: &str) -> bool {
    let mut ends = label.match_indices(['.', '[']).map(|(end, _)| end).chain([label.len()]);
    ends.any(|end| is_same_component(&label[..end], component))
}

/// Has one group of a row say `said` of the components that are changed, and keeps what it can.
fn regroup(
    row: &WrittenEntity<'_>,
    key: &'static str,
    group: Option<Node<'_>>,
    mut said: Vec<Said>,
    is_changed: &dyn Fn(&str) -> bool,
    splices: &mut Splices,
) -> Option<KeyEdit> {
    let mut is_dropped = Vec::new();
    let mut values = group.into_iter().flat_map(Node::entries).map(|(_, value)| value);
    for label in group.into_iter().flat_map(Node::labels) {
        let label = label.label().unwrap_or_default();
        let kept = said.iter().position(|(own, _)| is_same_component(own, &label));
        is_dropped.push(kept.is_none() && is_changed(&label));
        let text = kept.and_then(|index| said.remove(index).1);
        if let Some((value, text)) =
            values.next().zip(text).filter(|(value, text)| value.source() != text)
        {
            splices.replace(value, text);
        }
    }
    let spell = |(label, value): Said| match value {
        Some(value) if key == "set" => format!("{}: {value}", spelt(push_text, &label)),
        Some(value) => format!("{}: {value}", spelt(push_name, &label)),
        None => spelt(push_name, &label),
    };
    let added = Vec::from_iter(said.into_iter().map(spell));
    let Some(group) = group else {
        return if added.is_empty() { None } else { Some((key, Some(row.new_group(key, &added)))) };
    };
    let is_emptied = added.is_empty() && !is_dropped.is_empty() && !is_dropped.contains(&false);
    if is_emptied && !has_comments(group.source()) {
        return Some((key, None));
    }
    splices.drop_and_append(group, |index| is_dropped[index], added);
    None
}

impl Rewriter<'_> {
    fn component(&mut self, name: &str) -> Result<(), Unnamed> {
        let MigratedInstance { wanted, given, shaken, spoken, unspoken, .. } = self.migrated;
        let trees = [wanted, given, shaken, spoken, unspoken].map(|all| tree_of(all.get(name)?));
        let [wanted, given, shaken, spoken, unspoken] =
            trees.each_ref().map(|tree| tree.as_ref()?.root());
        let Some(wanted) = wanted else {
            self.removals.extend(given.map(|_| (name.to_owned(), None)));
            return Ok(());
        };
        let sides = Sides { wanted, given, shaken, spoken, unspoken };
        let ty = registry().find(name).and_then(Result::ok).map(|info| info.component_type());
        let removals = self.row.remove.into_iter().flat_map(Node::children);
        let mut whole =
            self.row.entries().map(|(key, _)| key).chain(removals).filter_map(Node::label);
        let is_whole = whole.any(|label| is_same_component(&label, name));
        let sets = match ty.filter(|_| !is_whole) {
            Some(ty) => self.sets(ty, sides)?,
            None if !is_whole
                && spoken.is_none()
                && given.map(Node::source) == Some(wanted.source()) =>
            {
                Some(Vec::new())
            }
            None => None,
        };
        match sets {
            Some(said) => {
                let (sets, removals): (Vec<_>, Vec<_>) =
                    said.into_iter().partition(|(_, value)| value.is_some());
                self.sets.extend(sets);
                self.removals.extend(removals);
            }
            None => self.components.push((name.to_owned(), Some(self.whole(ty, sides)?))),
        }
        Ok(())
    }

    /// The text of a whole component. What does not fit its type is left for the load to report.
    fn whole(
        &self,
        ty: Option<&'static ComponentType>,
        sides: Sides<'_>,
    ) -> Result<String, Unnamed> {
        let Sides { wanted, spoken, .. } = sides;
        let Some(ty) = ty.filter(|_| spoken.map(Node::source) != Some(wanted.source())) else {
            return Ok(wanted.source().to_owned());
        };
        let mut ids = Vec::new();
        let mut values = vec![wanted];
        if ty.is_keyed() {
            values = wanted.entries().map(|(_, value)| value).collect();
        }
        if ty.relation().is_some() {
            ids.extend(wanted.labels());
        }
        for typed in values.into_iter().filter_map(|node| Typed::read(ty, node)) {
            walk::references(typed.value(), |reference, _| {
                ids.push(wanted.tree.leaf(target(reference)))
            });
        }
        let mut splices = Splices::default();
        for (node, text) in ids.into_iter().filter_map(|node| Some((node, node.text()?))) {
            splices.replace(node, spelt(push_text, self.migrated.id_for(&text).ok_or(Unnamed)?));
        }
        Ok(splices.apply(wanted.tree.source, wanted.span()))
    }

    /// The entries of `set` and `remove` for one component, if those can say it.
    fn sets(
        &self,
        ty: &'static ComponentType,
        sides: Sides<'_>,
    ) -> Result<Option<Vec<Said>>, Unnamed> {
        if !ty.is_keyed() {
            return self.sets_of_value(ty, Some(Name::Component(ty)), sides);
        }
        let keys = |map: Node<'_>| Vec::from_iter(map.labels().map(|key| name_of_key(ty, key)));
        let Some(given) = sides.given.map(keys) else { return Ok(None) };
        let wanted = keys(sides.wanted);
        let staying = HashSet::<_>::from_iter(&wanted);
        if wanted.is_empty() || !given.iter().filter(|key| staying.contains(key)).eq(&wanted) {
            return Ok(None);
        }
        let mut sets = Vec::new();
        for gone in given.iter().filter(|key| !staying.contains(key)) {
            sets.push((self.name_here(gone).ok_or(Unnamed)?.to_string(), None));
        }
        for (key, wanted) in sides.wanted.entries() {
            let inherited = name_of_key(ty, key);
            let name = self.name_here(&inherited);
            let at = |map, name: &Option<Name>| {
                let mut entries = Node::entries(map);
                entries.find(|&(key, _)| name_of_key(ty, key) == *name).map(|(_, value)| value)
            };
            let given = sides.given.and_then(|map| at(map, &inherited));
            let shaken = sides.shaken.and_then(|map| at(map, &inherited));
            let spoken = sides.spoken.and_then(|map| at(map, &name));
            let Some(more) = self.sets_of_value(
                ty,
                name,
                Sides { wanted, given, shaken, spoken, unspoken: None },
            )?
            else {
                return Ok(None);
            };
            sets.extend(more);
        }
        Ok(Some(sets))
    }

    /// What the row's file calls a key or an edge of the prefab.
    fn name_here(&self, inherited: &Option<Name>) -> Option<Name> {
        match inherited.as_ref()? {
            Name::Edge(ty, id) => Some(Name::Edge(ty, self.migrated.inherited_id(id)?.into())),
            other => Some(other.clone()),
        }
    }

    /// `name` is `None` for an edge whose target has no id in the row's file.
    fn sets_of_value(
        &self,
        ty: &'static ComponentType,
        name: Option<Name>,
        sides: Sides<'_>,
    ) -> Result<Option<Vec<Said>>, Unnamed> {
        let given = sides.given.and_then(|node| Typed::read(ty, node));
        let Some((wanted, given)) = Typed::read(ty, sides.wanted).zip(given) else {
            return Ok(None);
        };
        let value = wanted.value();
        let spoken_at = |route: &[usize]| written_at(value, sides.spoken?, route);

        let shaken = sides.shaken.and_then(|node| Typed::read(ty, node));
        let shaken = shaken.map(|shaken| wanted.differences(&shaken)).unwrap_or_default();
        let is_overridden = |route: &Vec<usize>| {
            spoken_at(route).is_some() || shaken.iter().any(|inner| inner.starts_with(route))
        };

        // The paths that stay, those that overrides have moved to, and those that differ.
        let mut routes = Vec::new();
        let mut sets = Vec::new();
        for (key, old) in self.row.sets() {
            let label = key.label().unwrap_or_default();
            let fields = Name::split(&label).ok().filter(|(own, _)| Some(own) == name.as_ref());
            let route = fields.and_then(|(_, fields)| path::resolve_fixed(value, fields).ok());
            let Some(route) = route.filter(is_overridden) else { continue };
            let is_same =
                written_at(value, wanted.node, &route).map(Node::source) == Some(old.source());
            let text = if is_same {
                old.source().to_owned()
            } else {
                self.spell(&wanted, &route, spoken_at(&route))?
            };
            sets.push((label.into_owned(), Some(text)));
            routes.push(route);
        }
        let pieces = sides.spoken.map(|node| whole_pieces(value, node)).unwrap_or_default();
        let is_constant = |route: &[usize]| {
            let unspoken = sides.unspoken.and_then(|node| written_at(value, node, route));
            unspoken.map(Node::source) == spoken_at(route).map(Node::source)
        };
        let moved = pieces.into_iter().map(|(route, _)| route).filter(|route| !is_constant(route));
        for route in moved.chain(shaken.iter().cloned()).chain(wanted.differences(&given)) {
            if !routes.iter().any(|other| other.starts_with(&route) || route.starts_with(other)) {
                let label =
                    format!("{}{}", name.as_ref().ok_or(Unnamed)?, path::spell(value, &route));
                sets.push((label, Some(self.spell(&wanted, &route, spoken_at(&route))?)));
                routes.push(route);
            }
        }
        Ok(Some(sets))
    }

    /// What is `wanted` at `route`. If it is what the row has `spoken`, its ids are the row's own.
    fn spell(
        &self,
        wanted: &Typed<'_>,
        route: &[usize],
        spoken: Option<Node<'_>>,
    ) -> Result<String, Unnamed> {
        let written = written_at(wanted.value(), wanted.node, route);
        let is_own = spoken.is_some() && spoken.map(Node::source) == written.map(Node::source);
        let mut copy = Values::with_capacity(wanted.values.component_type(), 1);
        copy.push_clone(wanted.values.get(0));
        let whole = copy.get_mut(0).reflect_mut().expect("it was read");
        let piece = path::follow_mut(whole, route).expect("every value has that route");
        let mut ids = Vec::new();
        walk::remap_references(piece, |held, _, _| {
            let text = wanted.id_at(held).unwrap_or_default();
            ids.push(
                if is_own { Some(&*text) } else { self.migrated.id_for(&text) }.map(Arc::from),
            );
            reference(ids.len() as u32 - 1)
        });
        if ids.contains(&None) {
            return Err(Unnamed);
        }
        Ok(Printer { ids: &ids, ..Printer::PLAIN }.spell(piece))
    }
}

fn tree_of(text: &str) -> Option<Tree<'_>> {
    syntax::scan(text, ANY_DEPTH)
}

/// The route to each smallest piece that `set` can name, and in which two values differ.
fn differences(
    own: &dyn Reflect,
    other: &dyn Reflect,
    is_same: &impl Fn(Entity, Entity) -> bool,
) -> Vec<Vec<usize>> {
    if !Group::of(own).is_some_and(Group::is_fixed) {
        return Vec::from_iter(walk::first_difference(own, other, is_same).map(|_| Vec::new()));
    }
    let mut routes = Vec::new();
    for (index, (own, other)) in walk::children(own).zip(walk::children(other)).enumerate() {
        routes.extend(
            differences(own, other, is_same).into_iter().map(|route| [vec![index], route].concat()),
        );
    }
    routes
}
