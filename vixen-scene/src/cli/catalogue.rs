//! The text of the `components` subcommand.

use std::fmt::Write;

use serde_json::{Value as Json, json};
use vixen_ecs::__dynamic::{Hint, Shape, Style};
use vixen_ecs::{ComponentInfo, FieldInfo, TypeInfo, VariantInfo, registry};

use crate::SceneError;
use crate::contents::Printer;

/// Everything, or only what has this name or alias.
fn selection(name: Option<&str>) -> Result<impl Fn(&&ComponentInfo) -> bool, SceneError> {
    let find = |name| {
        let others = [registry().find_kind(name), registry().find_resource(name)];
        let others: Vec<_> = others.into_iter().flatten().flatten().collect();
        match registry().get(name) {
            Err(error) if others.is_empty() => Err(SceneError::new(error)),
            component => Ok(component.into_iter().chain(others).collect::<Vec<_>>()),
        }
    };
    let wanted = name.map(find).transpose()?;
    Ok(move |info: &&ComponentInfo| match &wanted {
        Some(wanted) => wanted.iter().any(|named| std::ptr::eq(*named, *info)),
        None => !info.is_built_in(),
    })
}

pub(super) fn describe_all(name: Option<&str>) -> Result<String, SceneError> {
    let is_wanted = &selection(name)?;
    let kinds = registry().kinds().filter(is_wanted).map(|kind| {
        let required: Vec<_> = kind.required().map(|ty| ty.name).collect();
        format!("{} (a kind)\n    requires: {}\n", kind.name(), required.join(", "))
    });
    let resources = registry().resources().filter(is_wanted).map(|resource| {
        let mut out = format!("{} (a resource)", resource.name());
        end_line(&mut out, resource.type_info().docs());
        describe_inside(&mut out, resource.type_info(), &mut Vec::new());
        out
    });
    let components = registry().iter().filter(is_wanted).map(describe);
    Ok(components.chain(kinds).chain(resources).collect::<Vec<_>>().join("\n"))
}

/// One object for each component, kind and resource.
pub(super) fn as_json(name: Option<&str>) -> Result<String, SceneError> {
    let is_wanted = &selection(name)?;
    let valued = |info: &ComponentInfo, what: &str| {
        let fresh = info.fresh();
        let default = fresh.get(0).reflect().filter(|_| info.has_default());
        let mut record = type_as_json(info.type_info(), &mut Vec::new());
        record["name"] = info.name().into();
        record["what"] = what.into();
        record["default"] = default.map(|value| Printer::PLAIN.spell(value)).into();
        record
    };
    let mut records = Vec::new();
    for info in registry().iter().filter(is_wanted) {
        records.push(match info.component_type().relation() {
            Some(rules) => {
                let mut record = valued(info, "relation");
                record["exclusive"] = rules.is_exclusive.into();
                record["despawn_with_target"] = rules.despawns_with_target.into();
                record
            }
            None if info.is_isotope() => {
                let mut record = valued(info, "isotope");
                record["keys"] = json!(info.key_names());
                record
            }
            None => valued(info, "component"),
        });
    }
    for kind in registry().kinds().filter(is_wanted) {
        let required = Vec::from_iter(kind.required().map(|ty| ty.name));
        records.push(json!({"name": kind.name(), "what": "kind", "requires": required}));
    }
    records.extend(registry().resources().filter(is_wanted).map(|info| valued(info, "resource")));
    Ok(format!("{:#}\n", Json::from(records)))
}

/// `around` holds the types that lead here, which stops a recursive type.
fn type_as_json(info: &'static TypeInfo, around: &mut Vec<&'static TypeInfo>) -> Json {
    let mut record = json!({"type": info.to_string(), "docs": info.docs()});
    if around.iter().any(|outer| outer.id == info.id) {
        return record;
    }
    around.push(info);
    for (key, inner) in [("element", info.element()), ("key", info.key())] {
        if let Some(inner) = inner {
            record[key] = type_as_json(inner, around);
        }
    }
    if matches!(info.shape, Shape::Struct(_) | Shape::Newtype(_)) {
        record["fields"] = fields_as_json(info.fields(), around);
    }
    let variant = |variant: &VariantInfo| json!({"name": variant.name(), "docs": variant.docs(), "fields": fields_as_json(variant.fields(), around)});
    if !info.variants().is_empty() {
        record["variants"] = info.variants().iter().map(variant).collect();
    }
    around.pop();
    record
}

fn fields_as_json(fields: &[FieldInfo], around: &mut Vec<&'static TypeInfo>) -> Json {
    let field = |field: &FieldInfo| {
        let mut record = type_as_json(field.type_info(), around);
        record["name"] = field.name().into();
        record["docs"] = field.docs().into();
        match field.hint {
            Some(Hint::Colour) => record["colour"] = true.into(),
            Some(Hint::Range(least, greatest)) => record["range"] = json!([least, greatest]),
            Some(Hint::File(pattern)) => record["file"] = pattern.into(),
            None => {}
        }
        record
    };
    fields.iter().map(field).collect()
}

fn describe(component: &ComponentInfo) -> String {
    let mut out = component.name().to_owned();
    match &component.key_names()[..] {
        [] if component.is_isotope() => out.push_str(" (an isotope, by integer key)"),
        [] if let Some(rules) = component.component_type().relation() => {
            let exclusive = if rules.is_exclusive { ", exclusive" } else { "" };
            let despawns =
                if rules.despawns_with_target { ", despawns with its target" } else { "" };
            _ = write!(out, " (a relation, by target{exclusive}{despawns})");
        }
        [] => {}
        keys => _ = write!(out, " (an isotope, by key: {})", keys.join(", ")),
    }
    end_line(&mut out, component.type_info().docs());
    describe_inside(&mut out, component.type_info(), &mut Vec::new());
    let default = match component.fresh().get(0).reflect() {
        Some(value) if component.has_default() => Printer::PLAIN.spell(value),
        _ => "none, so a fresh one is zeroes".to_owned(),
    };
    out + "    default: " + &default + "\n"
}

fn end_line(out: &mut String, docs: &str) {
    if !docs.is_empty() {
        _ = write!(out, "  // {}", docs.split_whitespace().collect::<Vec<_>>().join(" "));
    }
    out.push('\n');
}

/// `around` holds the types that lead here, which gives the indent and stops a recursive type.
fn describe_inside(out: &mut String, info: &'static TypeInfo, around: &mut Vec<&'static TypeInfo>) {
    if let Some(element) = info.element() {
        return describe_inside(out, element, around);
    }
    if around.iter().any(|outer| outer.id == info.id)
        || matches!(info.shape, Shape::Struct(fields) if fields.style == Style::Vector)
    {
        return;
    }
    around.push(info);
    describe_fields(out, info.fields(), around);
    for variant in info.variants() {
        _ = write!(out, "{}| {}", "    ".repeat(around.len()), variant.name());
        end_line(out, variant.docs());
        around.push(info);
        describe_fields(out, variant.fields(), around);
        around.pop();
    }
    around.pop();
}

fn describe_fields(out: &mut String, fields: &[FieldInfo], around: &mut Vec<&'static TypeInfo>) {
    for field in fields {
        _ = write!(out, "{}{field:?}", "    ".repeat(around.len()));
        match field.hint {
            Some(Hint::Colour) => out.push_str(" (a colour)"),
            Some(Hint::Range(least, greatest)) => _ = write!(out, " (from {least} to {greatest})"),
            Some(Hint::File(pattern)) => _ = write!(out, " (a file, at {pattern})"),
            None => {}
        }
        end_line(out, field.docs());
        describe_inside(out, field.type_info(), around);
    }
}
