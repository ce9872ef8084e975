//! Values that their fields cannot mean.

use std::collections::HashMap;

use vixen_ecs::__dynamic::{Hint, Leaf, NumberType, path, walk};
use vixen_ecs::Reflect;

use crate::contents::{Name, Printer};
use crate::diagnostic::Report;
use crate::resolve::layout::Layout;
use crate::syntax::Node;

/// How far from 1 the length of a quaternion may be. It lets 0.7 pass for 0.7071.
const LENGTH_TOLERANCE: f64 = 0.02;

#[derive(Clone, Copy)]
pub(super) enum Doubt {
    NotANumber,
    OutOfRange(f64, f64),
    /// A quaternion whose length is not 1.
    NoRotation,
}

impl Doubt {
    /// What is wrong with `value` itself, whatever lies inside it.
    fn of(value: &dyn Reflect, hint: Option<Hint>) -> Option<Self> {
        let Some(leaf) = value.leaf() else {
            let is_wrong =
                value.info().is_quaternion() && (length(value) - 1.0).abs() > LENGTH_TOLERANCE;
            return is_wrong.then_some(Self::NoRotation);
        };
        let Leaf::Number(number, ty) = leaf else { return None };
        if number.to_f64().is_nan() {
            return Some(Self::NotANumber);
        }
        let Hint::Range(least, greatest) = hint? else { return None };
        // An `f32` at an end of the range is only the nearest that there is to it.
        let rounded = |end: f64| if ty == NumberType::F32 { f64::from(end as f32) } else { end };
        let is_inside = (rounded(least)..=rounded(greatest)).contains(&number.to_f64());
        if is_inside { None } else { Some(Self::OutOfRange(least, greatest)) }
    }

    fn message(self, value: &dyn Reflect) -> String {
        let value = Printer::PLAIN.quote(value);
        match self {
            Self::NotANumber => {
                "this is NaN, which spreads to whatever is computed from it; write a number".into()
            }
            Self::OutOfRange(least, greatest) => {
                format!("this is {value}, outside its range of {least} to {greatest}")
            }
            Self::NoRotation => format!(
                "{value} is no rotation: a quaternion has the length 1, and holds no angles; (0, 0, 0, 1) turns nothing, and (0, 0.707, 0, 0.707) turns 90 degrees about y"
            ),
        }
    }
}

fn length(vector: &dyn Reflect) -> f64 {
    let square = |child: &dyn Reflect| match child.leaf() {
        Some(Leaf::Number(number, _)) => number.to_f64().powi(2),
        _ => 0.0,
    };
    walk::children(vector).map(square).sum::<f64>().sqrt()
}

/// The first doubt about `value` or about anything inside it.
pub(super) fn first(value: &dyn Reflect, hint: Option<Hint>) -> Option<Doubt> {
    Doubt::of(value, hint).or_else(|| {
        let mut children = walk::children(value).enumerate();
        children.find_map(|(index, child)| first(child, walk::hint(value, index, hint)))
    })
}

struct Search<'a> {
    name: &'a Name,
    whole: &'a dyn Reflect,
    route: Vec<usize>,
    report: &'a mut Report,
}

/// Warns of what `node` writes. It is the text of what lies at `route` in `whole`.
pub(super) fn warn(
    name: &Name,
    whole: &dyn Reflect,
    route: &[usize],
    node: Node<'_>,
    report: &mut Report,
) {
    let step = |(value, hint), &index| (walk::child(value, index), walk::hint(value, index, hint));
    let (value, hint) = route.iter().fold((whole, None), step);
    Search { name, whole, route: route.to_vec(), report }.within(value, hint, node);
}

impl Search<'_> {
    fn within(&mut self, value: &dyn Reflect, hint: Option<Hint>, node: Node<'_>) {
        if let Some(doubt) = Doubt::of(value, hint) {
            let path = format_args!("{}{}", self.name, path::spell(self.whole, &self.route));
            return self.report.warn(node, path, doubt.message(value));
        }
        if first(value, hint).is_none() {
            return;
        }
        let written =
            Layout::of(value, node).map(|layout| HashMap::<_, _>::from_iter(layout.written()));
        for (index, child) in walk::children(value).enumerate() {
            // Without a layout, one piece of text gives all the children.
            let own = written.as_ref().map_or(Some(&node), |written| written.get(&index));
            if let Some(&own) = own {
                self.route.push(index);
                self.within(child, walk::hint(value, index, hint), own);
                self.route.pop();
            }
        }
    }
}
