//! Adding, setting and removing a component of one entity.

use vixen_ecs::__private::{Attachment, ComponentType, Shape, Style, path};
use vixen_ecs::{TypeInfo, registry};

use super::omissions::{entry, goes_by_name, item};
use super::splice::{self, Splice};
use crate::ReadOptions;
use crate::text::literal::{push_char, push_text};
use crate::text::tree::Node;
use crate::text::{Trace, ValueWriter, isotope_key, parse_value};

type Edit = Result<Vec<Splice>, String>;

/// The type that a name in the file stands for, if it is known.
fn type_named(name: Node<'_>) -> Option<&'static ComponentType> {
    Some(registry().find(name.label()?)?.ok()?.component_type())
}

/// The key and the value of the entity's first component whose name passes `test`.
fn find_entry<'t>(
    trace: &Trace<'t>,
    test: impl Fn(Node<'_>) -> bool,
) -> Option<(Node<'t>, Node<'t>)> {
    trace.node.entry("components")?.entries().find(|&(key, _)| test(key))
}

pub(super) fn add(trace: &Trace<'_>, name: &str) -> Edit {
    let (info, attachment) = registry().attachment(name).map_err(|error| error.to_string())?;
    if trace.sites.iter().any(|site| site.attachment == attachment && site.node.is_some()) {
        return Err(format!("the entity already has `{name}`; use `set` to change it"));
    }
    let value =
        ValueWriter::default().spell(info.fresh().get(0).reflect().expect("it is registered"));
    let key = attachment.ty.key_shape().map(|shape| shape.spell(attachment.key));
    Ok(match (key, find_entry(trace, |key| type_named(key) == Some(attachment.ty))) {
        (Some(key), Some((_, map))) => splice::append(map, &[format!("{key}: {value}")]),
        (Some(key), None) => splice::append_components(
            trace.node,
            &[entry(info.name(), &format!("{{{key}: {value}}}"))],
        ),
        (None, _) => splice::append_components(trace.node, &[entry(info.name(), &value)]),
    })
}

pub(super) fn set(trace: &Trace<'_>, full_path: &str, value: &str, options: &ReadOptions) -> Edit {
    if ["id", "parent", "kind", "disabled", "disabled_components"].contains(&full_path) {
        return Err(format!(
            "`{full_path}` is a key of the entity, and `set` changes only components; edit the text"
        ));
    }
    let (info, attachment, fields) =
        registry().split_path(full_path).map_err(|error| error.to_string())?;
    let sites = || trace.sites.iter().filter(|site| site.attachment == attachment);
    let first = sites()
        .next()
        .ok_or_else(|| missing(&attachment.spell(info.name())) + "; use `add` first")?;
    let component = trace.component(first);
    let route = path::resolve(component, fields).map_err(|error| error.to_string())?;
    let text =
        literal(value, path::follow(component, &route).expect("it was resolved").info(), options)?;
    let node_at = |index| trace.node.tree().node(index);

    if let Some(index) = sites().find(|site| site.route == route).and_then(|site| site.node) {
        return Ok(vec![Splice { span: node_at(index).span(), text }]);
    }
    // The field is omitted, and perhaps so is what holds it.
    let omits_it = |site: &&crate::text::Site| {
        route
            .strip_prefix(&site.route[..])
            .and_then(<[_]>::first)
            .is_some_and(|next| site.omitted.contains(next))
    };
    let Some((site, node)) =
        sites().find(omits_it).and_then(|site| Some((site, node_at(site.node?))))
    else {
        let whole = ValueWriter { replaced: Some((&route, &text)), ..ValueWriter::default() }
            .spell(component);
        return Ok(splice::append_components(trace.node, &[entry(info.name(), &whole)]));
    };
    let parent = path::follow(component, &site.route).expect("a site has a value");
    let (index, rest) = (route[site.route.len()], &route[site.route.len() + 1..]);
    let before = site.omitted.iter().filter(|&&other| other < index && !goes_by_name(parent, node));
    let mut items: Vec<_> =
        before.map(|&other| item(parent, node, other, ValueWriter::default())).collect();
    items.push(item(
        parent,
        node,
        index,
        ValueWriter { replaced: Some((rest, &text)), ..ValueWriter::default() },
    ));
    Ok(splice::append(node, &items))
}

/// `value` as one RON value. A shell eats quotes, so a text or an id may come without them.
fn literal(value: &str, field: &TypeInfo, options: &ReadOptions) -> Result<String, String> {
    let parsed = parse_value(value, options);
    let node = parsed.as_ref().map(|tree| tree.node(0));
    let is_literal = |words: &[&str]| {
        node.is_ok_and(|node| {
            node.text().is_some() || node.name().is_some_and(|name| words.contains(&name))
        })
    };
    let needs_quotes = match field.shape {
        Shape::Struct(fields) if fields.style == Style::Newtype => {
            return literal(value, fields.list[0].type_info(), options);
        }
        Shape::Opt(inner) if !is_literal(&["None", "Some"]) => {
            return literal(value, inner(), options);
        }
        Shape::Text => !is_literal(&[]),
        Shape::Entity(_) => !is_literal(&["None"]),
        _ => false,
    };
    let mut text = String::new();
    match node {
        _ if matches!(field.shape, Shape::Char)
            && let Ok(character) = value.parse() =>
        {
            push_char(&mut text, character)
        }
        _ if needs_quotes => push_text(&mut text, value),
        Ok(node) => text.push_str(node.source()),
        Err((_, error)) => {
            return Err(format!(
                "`{value}` is not one value, such as `5` or `(1, 0, 0)`: {}",
                error.message()
            ));
        }
    }
    Ok(text)
}

pub(super) fn remove(trace: &Trace<'_>, name: &str) -> Edit {
    let known = registry().find(name).and_then(Result::ok).map(|info| info.component_type());
    let is_named =
        |key: Node<'_>| key.label() == Some(name) || known.is_some() && type_named(key) == known;
    let kind = trace.node.entry("kind").and_then(|kind| registry().kind(kind.label()?).ok());
    if let Some(kind) = kind.filter(|kind| kind.required().any(|ty| Some(ty) == known)) {
        return Err(format!("the entity is a `{}`, which requires `{name}`", kind.name()));
    }
    if known.is_some() || find_entry(trace, is_named).is_some() {
        return remove_entry(trace, is_named).ok_or_else(|| missing(name));
    }
    let (_, attachment) = registry().attachment(name).map_err(|error| error.to_string())?;
    remove_key(trace, attachment).ok_or_else(|| missing(name))
}

fn remove_entry(trace: &Trace<'_>, is_named: impl Fn(Node<'_>) -> bool) -> Option<Vec<Splice>> {
    let mut splices =
        splice::remove(trace.node.entry("components")?, find_entry(trace, &is_named)?.0);
    if let Some(list) = trace.node.entry("disabled_components") {
        splices.extend(
            list.children()
                .filter(|&name| is_named(name))
                .flat_map(|name| splice::remove(list, name)),
        );
    }
    Some(splices)
}

fn remove_key(trace: &Trace<'_>, attachment: Attachment) -> Option<Vec<Splice>> {
    let is_named = |key: Node<'_>| type_named(key) == Some(attachment.ty);
    let ((_, map), shape) = (find_entry(trace, is_named)?, attachment.ty.key_shape()?);
    let (key, _) = map.entries().find(|&(key, _)| isotope_key(shape, key) == Ok(attachment.key))?;
    if map.entries().count() > 1 {
        Some(splice::remove(map, key))
    } else {
        remove_entry(trace, is_named)
    }
}

fn missing(name: &str) -> String {
    format!("the entity has no `{name}`")
}
