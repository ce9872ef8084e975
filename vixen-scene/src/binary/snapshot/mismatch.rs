//! Naming the first thing in which two programs' types differ.

use std::collections::{HashSet, VecDeque};

use super::catalogue::{CATALOGUE, Described};
use crate::binary::container::{Content, Input};
use crate::binary::schema::{FieldSchemas, Schema, Type};
use crate::diagnostic::shortened;

/// `theirs` is a catalogue that is not this program's. `None` if it is no catalogue at all.
pub(super) fn first(theirs: Input<'_>) -> Option<String> {
    let theirs = Described::read_all(theirs)?;
    let ours = Described::read_all(Input(&CATALOGUE.bytes))?;
    let same = theirs.iter().zip(&ours).take_while(|(theirs, ours)| theirs == ours).count();
    let has =
        |entries: &[Described<'_>], name| entries[same..].iter().any(|entry| entry.name == name);
    let name = |entry: &Described<'_>| shortened(entry.name).escape_debug().to_string();
    if let Some(entry) = theirs.get(same).filter(|entry| !has(&ours, entry.name)) {
        return Some(format!("they have the type `{}`, and this program has not", name(entry)));
    }
    let here = ours.get(same)?;
    let Some(there) = theirs[same..].iter().find(|entry| entry.name == here.name) else {
        return Some(format!("this program has the type `{}`, and they have not", name(here)));
    };
    if there.what != here.what {
        let what = shortened(there.what).escape_debug().to_string();
        return Some(format!("`{}` is {what} there, and {} here", name(here), here.what));
    }
    let content = if here.what == "an isotope" { Content::Isotope } else { Content::Component };
    let [there, own] = [there, here].map(|entry| Schema::read(Input(entry.schema), content));
    in_schemas(here.name, &there?, &own?)
}

fn in_schemas(name: &str, there: &Schema<'_>, here: &Schema<'_>) -> Option<String> {
    if there.keys != here.keys {
        return Some(format!("`{name}` has other keys there"));
    }
    let mut seen = HashSet::new();
    let mut pending = VecDeque::from([(name.to_owned(), 0, 0)]);
    while let Some((path, their_index, our_index)) = pending.pop_front() {
        if !seen.insert(our_index) {
            continue;
        }
        let theirs = there.types.get(their_index)?;
        let ours = &here.types[our_index];
        if summary(theirs) != summary(ours) {
            let theirs = shortened(&summary(theirs)).escape_debug().to_string();
            return Some(format!("`{path}` is {theirs} there, and {} here", summary(ours)));
        }
        for ((_, their_index), (label, our_index)) in parts(theirs).into_iter().zip(parts(ours)) {
            pending.push_back((format!("{path}{label}"), their_index, our_index));
        }
    }
    Some(format!("`{name}` has other fields there"))
}

fn labels(members: &FieldSchemas<'_>) -> Vec<String> {
    let label = |(index, &(name, _)): (usize, &(&str, usize))| match name {
        "" => index.to_string(),
        _ => name.to_owned(),
    };
    members.list.iter().enumerate().map(label).collect()
}

/// A type in words, without the types inside it.
fn summary(ty: &Type<'_>) -> String {
    match ty {
        Type::Bool => "a bool".to_owned(),
        Type::Char => "a char".to_owned(),
        Type::Text => "a Text".to_owned(),
        Type::Entity => "an Entity".to_owned(),
        Type::Number(numeral) => numeral.to_string(),
        Type::Struct(members) => format!("({})", labels(members).join(", ")),
        Type::Enum(variants) => {
            let variant =
                |(name, members): &(&str, _)| format!("{name}({})", labels(members).join(", "));
            Vec::from_iter(variants.iter().map(variant)).join(" | ")
        }
        Type::Array(_, len) => format!("an array of {len}"),
        Type::List(_) => "a List".to_owned(),
        Type::Opt(_) => "an Opt".to_owned(),
        Type::Map(..) => "a Map".to_owned(),
        Type::Foreign => "a Foreign".to_owned(),
    }
}

/// The types inside a type, each with what it adds to a path.
fn parts(ty: &Type<'_>) -> Vec<(String, usize)> {
    let fields = |prefix: &str, members: &FieldSchemas<'_>| {
        let types = members.list.iter().map(|&(_, ty)| ty);
        let labels = labels(members).into_iter().map(|label| format!("{prefix}.{label}"));
        Vec::from_iter(labels.zip(types))
    };
    match *ty {
        Type::Struct(FieldSchemas { is_newtype: true, ref list }) => {
            list.iter().map(|&(_, inner)| (String::new(), inner)).collect()
        }
        Type::Struct(ref members) => fields("", members),
        Type::Enum(ref variants) => variants
            .iter()
            .flat_map(|(name, members)| fields(&format!(".{name}"), members))
            .collect(),
        Type::Array(inner, _) | Type::List(inner) => vec![("[..]".to_owned(), inner)],
        Type::Opt(inner) => vec![(String::new(), inner)],
        Type::Map(key, value) => vec![("[key]".to_owned(), key), ("[..]".to_owned(), value)],
        Type::Bool | Type::Char | Type::Text | Type::Entity | Type::Number(_) | Type::Foreign => {
            Vec::new()
        }
    }
}
