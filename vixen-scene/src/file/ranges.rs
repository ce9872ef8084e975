//! Warning of a number that is a NaN, or lies outside the range of its field.

use std::collections::HashMap;

use vixen_ecs::__dynamic::{Hint, Leaf, NumberType, path, walk};
use vixen_ecs::Reflect;

use super::layout::Layout;
use crate::contents::{Name, Printer};
use crate::diagnostic::Report;
use crate::syntax::Node;

/// Whether a number at or under `value` deserves a warning.
fn is_suspect(value: &dyn Reflect, hint: Option<Hint>) -> bool {
    match (value.leaf(), hint) {
        (Some(Leaf::Number(number, _)), _) if number.to_f64().is_nan() => true,
        (Some(Leaf::Number(number, ty)), Some(Hint::Range(least, greatest))) => {
            // An `f32` at an end of the range is only the nearest that there is to it.
            let rounded =
                |end: f64| if ty == NumberType::F32 { f64::from(end as f32) } else { end };
            !(rounded(least)..=rounded(greatest)).contains(&number.to_f64())
        }
        (Some(_), _) => false,
        (None, _) => walk::children(value)
            .enumerate()
            .any(|(index, child)| is_suspect(child, walk::hint(value, index, hint))),
    }
}

struct Search<'a> {
    name: &'a Name,
    whole: &'a dyn Reflect,
    route: Vec<usize>,
    report: &'a mut Report,
}

/// `node` is the text of what lies at `route` in `whole`.
pub(super) fn warn(
    name: &Name,
    whole: &dyn Reflect,
    route: &[usize],
    node: Node<'_>,
    report: &mut Report,
) {
    let step = |(value, hint), &index| (walk::child(value, index), walk::hint(value, index, hint));
    let (value, hint) = route.iter().fold((whole, None), step);
    if is_suspect(value, hint) {
        Search { name, whole, route: route.to_vec(), report }.within(value, hint, node, true);
    }
}

impl Search<'_> {
    /// `value` is suspect. Unless it `is_written`, `node` is the nearest text around it.
    fn within(
        &mut self,
        value: &dyn Reflect,
        hint: Option<Hint>,
        node: Node<'_>,
        is_written: bool,
    ) {
        if let Some(Leaf::Number(number, _)) = value.leaf() {
            let message = match hint {
                Some(Hint::Range(least, greatest)) if !number.to_f64().is_nan() => {
                    let number = Printer { is_terse: true, ..Printer::PLAIN }.spell(value);
                    format!("this is {number}, outside its range of {least} to {greatest}")
                }
                _ => "this is NaN, which spreads to whatever is computed from it; write a number"
                    .to_owned(),
            };
            let path = format_args!("{}{}", self.name, path::spell(self.whole, &self.route));
            return self.report.warn(node, path, message);
        }
        let layout = Layout::of(value, node).filter(|_| is_written);
        let written: HashMap<_, _> = layout.into_iter().flat_map(Layout::written).collect();
        for (index, child) in walk::children(value).enumerate() {
            let hint = walk::hint(value, index, hint);
            let own = written.get(&index);
            if is_suspect(child, hint) {
                self.route.push(index);
                self.within(child, hint, *own.unwrap_or(&node), own.is_some());
                self.route.pop();
            }
        }
    }
}
