//! What a file leaves out: warning of it, and writing it in.

use std::collections::HashMap;

use vixen_ecs::__private::{ComponentType, Shape, Style, Values, path, walk};
use vixen_ecs::{ComponentInfo, Reflect, registry};

use super::Fill;
use super::splice::{self, Splice};
use crate::Diagnostic;
use crate::contents::file_name;
use crate::report::Report;
use crate::text::literal::push_name;
use crate::text::tree::{Form, Node};
use crate::text::{Site, Trace, ValueWriter};

/// The declared default of each type, made once.
#[derive(Default)]
pub(super) struct Fresh(HashMap<&'static ComponentType, Option<Values>>);

impl Fresh {
    /// What the default has where the site is. There is nothing to compare with under another
    /// variant, or in a list.
    fn at<'a>(&'a mut self, site: &Site, mut loaded: &dyn Reflect) -> Option<&'a dyn Reflect> {
        let declared = || {
            registry()
                .of(site.attachment.ty)
                .filter(|info| info.has_default())
                .map(ComponentInfo::fresh)
        };
        let mut fresh =
            self.0.entry(site.attachment.ty).or_insert_with(declared).as_ref()?.get(0).reflect()?;
        let is_alike = |a: &dyn Reflect, b: &dyn Reflect| {
            a.form() == b.form() && !matches!(a.info().shape, Shape::List(_))
        };
        for &index in &site.route {
            (fresh, loaded) =
                fresh.child(index).zip(loaded.child(index)).filter(|_| is_alike(fresh, loaded))?;
        }
        (site.node.is_none() || is_alike(fresh, loaded)).then_some(fresh)
    }
}

fn has_omissions(site: &&Site) -> bool {
    site.node.is_none() || !site.omitted.is_empty()
}

pub(super) fn warn(trace: &Trace<'_>, fresh: &mut Fresh, report: &mut Report) {
    for site in trace.sites.iter().filter(has_omissions) {
        let component = trace.component(site);
        let (Some(loaded), Some(fresh)) =
            (path::follow(component, &site.route), fresh.at(site, component))
        else {
            continue;
        };
        let name = file_name(site.attachment.ty).unwrap_or_default();
        let node = site
            .node
            .map(|index| trace.node.tree().node(index))
            .or(trace.node.entry("kind"))
            .unwrap_or(trace.node);
        let mut compare = |zero: &dyn Reflect, fresh: &dyn Reflect, route: &[usize]| {
            if walk::first_difference(zero, fresh).is_some() {
                let field = path::spell(component, route);
                let subject = if field.is_empty() { name } else { field.trim_start_matches('.') };
                let [zero, fresh] = [zero, fresh].map(|value| {
                    ValueWriter { is_terse: true, ..ValueWriter::default() }.spell(value)
                });
                let warning = Diagnostic::warning(format_args!(
                    "{subject} is omitted, so it is {zero}; a fresh {name} has {fresh}"
                ));
                report.warn(
                    node.span(),
                    warning.within(trace.id.cloned(), site.attachment.spell(name) + &field),
                );
            }
        };
        if site.node.is_none() {
            compare(loaded, fresh, &[]);
        }
        for &index in &site.omitted {
            if let Some((zero, fresh)) = loaded.child(index).zip(fresh.child(index)) {
                compare(zero, fresh, &[&site.route[..], &[index]].concat());
            }
        }
    }
}

/// Returns how many fields and components it wrote.
pub(super) fn fill(
    trace: &Trace<'_>,
    with: Fill,
    only: Option<&ComponentInfo>,
    fresh: &mut Fresh,
    splices: &mut Vec<Splice>,
) -> usize {
    let (mut entries, mut count) = (Vec::new(), 0);
    let is_chosen =
        |site: &&Site| only.is_none_or(|only| only.component_type() == site.attachment.ty);
    for site in trace.sites.iter().filter(has_omissions).filter(is_chosen) {
        let component = trace.component(site);
        let Some(loaded) = path::follow(component, &site.route) else { continue };
        let source = if with == Fill::Defaults {
            fresh.at(site, component).unwrap_or(loaded)
        } else {
            loaded
        };
        let Some(node) = site.node.map(|index| trace.node.tree().node(index)) else {
            entries.push(entry(
                file_name(site.attachment.ty).unwrap_or_default(),
                &ValueWriter::default().spell(source),
            ));
            continue;
        };
        let items: Vec<_> = site
            .omitted
            .iter()
            .map(|&index| item(source, node, index, ValueWriter::default()))
            .collect();
        count += items.len();
        splices.extend(splice::append(node, &items));
    }
    if !entries.is_empty() {
        splices.extend(splice::append_components(trace.node, &entries));
    }
    count + entries.len()
}

/// `Name: value`, for a map of components.
pub(super) fn entry(name: &str, value: &str) -> String {
    let mut entry = String::new();
    push_name(&mut entry, name);
    entry + ": " + value
}

/// Whether the children of `parent`, which is written as `node`, go by name.
pub(super) fn goes_by_name(parent: &dyn Reflect, node: Node<'_>) -> bool {
    node.form() == Form::Fields
        || parent
            .info()
            .shape
            .fields(parent.form())
            .is_some_and(|fields| fields.style == Style::Named)
}

/// The child of `parent` at `index`, as an item of the group `node`.
pub(super) fn item(
    parent: &dyn Reflect,
    node: Node<'_>,
    index: usize,
    writer: ValueWriter<'_>,
) -> String {
    let value = writer.spell(parent.child(index).expect("an omitted child exists"));
    match parent.info().shape.fields(parent.form()).filter(|_| goes_by_name(parent, node)) {
        Some(fields) => format!("{}: {value}", fields.list[index].name()),
        None => value,
    }
}
