//! Paths into a text that has no type to go by, and following them.

use std::ptr;

use vixen_ecs::__dynamic::{Shape, path, walk};
use vixen_ecs::{ComponentInfo, FieldInfo, TypeInfo, VariantInfo, registry};

use super::piece::{MemberKey, Opened, Piece};
use crate::syntax::Form;
use crate::syntax::literal::{push_name, push_text, spelt};

const AXES: [&str; 4] = ["x", "y", "z", "w"];

/// One name, index or key of a path.
#[derive(Clone, Default)]
pub(super) struct Segment {
    pub(super) name: String,
    pub(super) is_bracketed: bool,
    is_component: bool,
    /// The field that it names today, which a file may call by an alias.
    field: Option<&'static FieldInfo>,
    /// The type of what it leads to today.
    pub(super) info: Option<&'static TypeInfo>,
}

/// The component or the resource that has this name or alias.
fn registered(name: &str) -> Option<&'static ComponentInfo> {
    registry().find(name).or_else(|| registry().find_resource(name))?.ok()
}

/// Whether two labels stand for one component.
pub(crate) fn is_same_component(one: &str, other: &str) -> bool {
    one == other || registered(one).zip(registered(other)).is_some_and(|(a, b)| ptr::eq(a, b))
}

/// Splits a path. `is_written` tells whether the entity has a component of some name.
pub(super) fn parse(text: &str, is_written: impl Fn(&str) -> bool) -> Vec<Segment> {
    // A name may itself contain dots, so the longest one that is written or known wins.
    let ends = || text.match_indices(['.', '[']).map(|(end, _)| end).chain([text.len()]);
    let is_known = |&end: &usize| registered(&text[..end]).is_some() || is_written(&text[..end]);
    let end = ends().rfind(is_known).or(ends().next()).unwrap_or(0);
    let component = registered(&text[..end]);
    let mut parsed = vec![Segment::component(&text[..end])];
    let mut info = parsed[0].info;
    for (index, name) in path::segments(&text[end..]).enumerate() {
        let start = name.as_ptr().addr() - text.as_ptr().addr();
        let mut segment =
            Segment { is_bracketed: text[..start].ends_with('['), ..Segment::named(name) };
        match component.filter(|_| index == 0) {
            Some(relation) if relation.is_relation() => {
                segment.name = spelt(push_text, &path::read_id(name));
                segment.is_bracketed = true;
            }
            Some(isotope) if isotope.is_isotope() => {}
            _ => {
                let outer = info.map(TypeInfo::unwrapped);
                segment.field = outer.and_then(|outer| field_of(outer, name));
                info = segment.field.map(FieldInfo::type_info).or_else(|| outer?.element());
            }
        }
        parsed.push(Segment { info, ..segment });
    }
    parsed
}

fn field_of(info: &'static TypeInfo, name: &str) -> Option<&'static FieldInfo> {
    let in_variants = info.variants().iter().flat_map(VariantInfo::fields);
    info.fields().iter().chain(in_variants).find(|field| is_called(field, name))
}

fn is_called(field: &FieldInfo, name: &str) -> bool {
    field.name == name || field.aliases.contains(&name)
}

/// Whether what lies at `inner` is `outer`, or lies inside it.
pub(super) fn covers(outer: &[Segment], inner: &[Segment]) -> bool {
    let is_same = |(outer, inner): (&Segment, &Segment)| {
        outer.names(&inner.name)
            || outer.position().is_some_and(|own| inner.position() == Some(own))
    };
    outer.len() <= inner.len() && outer.iter().zip(inner).all(is_same)
}

pub(super) fn overlaps(one: &[Segment], other: &[Segment]) -> bool {
    covers(one, other) || covers(other, one)
}

impl Segment {
    pub(super) fn named(name: &str) -> Self {
        Self { name: name.to_owned(), ..Self::default() }
    }

    pub(super) fn component(name: &str) -> Self {
        let info = registered(name).map(ComponentInfo::type_info);
        Self { is_bracketed: true, is_component: true, info, ..Self::named(name) }
    }

    pub(super) fn index(index: usize) -> Self {
        Self { is_bracketed: true, ..Self::named(&index.to_string()) }
    }

    /// A component and a field are also known by their aliases.
    pub(super) fn names(&self, label: &str) -> bool {
        label == self.name
            || self.is_component && is_same_component(label, &self.name)
            || self.field.is_some_and(|field| is_called(field, label))
    }

    /// Whether today's type has a `List` there, which takes only square brackets.
    pub(super) fn may_hold_a_list(&self) -> bool {
        let is_list = |info: &TypeInfo| matches!(info.shape, Shape::List(_));
        self.info.is_some_and(|info| walk::can_contain(info, is_list))
    }

    pub(super) fn is_axis(&self) -> bool {
        AXES.contains(&&*self.name)
    }

    /// As a position, which a vector's axis has too.
    pub(super) fn position(&self) -> Option<usize> {
        self.name.parse().ok().or_else(|| AXES.iter().position(|&axis| axis == self.name))
    }

    fn find(&self, group: &Opened) -> Option<usize> {
        if !group.is_keyed() {
            return self.position().filter(|&position| position < group.entries.len());
        }
        let find = |is_it: &dyn Fn(&MemberKey) -> bool| {
            group.entries.iter().position(|entry| entry.key.as_ref().is_some_and(is_it))
        };
        find(&|key| key.label == self.name || key.spelt == self.name)
            .or_else(|| find(&|key| self.names(&key.label)))
    }

    /// The text of a group that has nothing yet, and in which this segment can be taken.
    fn empty_group(&self, after: &Segment) -> Piece {
        let is_isotope = registry()
            .find(&after.name)
            .is_some_and(|found| found.is_ok_and(|info| info.is_isotope()));
        let is_index = self.name.parse::<usize>().is_ok()
            && !(after.is_component && is_isotope)
            && !self.is_component;
        Piece::new(if !self.is_bracketed {
            "()"
        } else if is_index {
            "[]"
        } else {
            "{}"
        })
    }
}

/// The group inside any `Some`, and the route to it. Unless the next segment is `by_position`, it
/// also goes through brackets that hold only a group, as ron writes them for a newtype.
pub(super) fn unwrapped(mut piece: &Piece, by_position: bool) -> Option<(Vec<usize>, &Opened)> {
    let mut route = Vec::new();
    loop {
        let group = piece.group().filter(|group| !group.is_option("None"))?;
        let is_wrapper = |only: &Piece| {
            group.is_option("Some")
                || !by_position && only.group().is_some_and(|group| group.form != Form::Word)
        };
        match &group.entries[..] {
            [only]
                if group.form == Form::Tuple && only.key.is_none() && is_wrapper(&only.value) =>
            {
                piece = &only.value
            }
            _ => return Some((route, group)),
        }
        route.push(0);
    }
}

/// What the path lead to, and the index of each entry on the way.
pub(super) fn locate<'a>(
    mut piece: &'a Piece,
    path: &[Segment],
) -> Option<(Vec<usize>, &'a Piece)> {
    let mut route = Vec::new();
    for segment in path {
        let (inner, group) = unwrapped(piece, segment.name.parse::<usize>().is_ok())?;
        let index = segment.find(group)?;
        route.extend(inner.into_iter().chain([index]));
        piece = &group.entries[index].value;
    }
    Some((route, piece))
}

pub(super) fn group_at<'a>(piece: &'a mut Piece, route: &[usize]) -> &'a mut Opened {
    let open = |piece: &'a mut Piece| piece.group_mut().expect("the route was found");
    route.iter().fold(open(piece), |group, &index| open(&mut group.entries[index].value))
}

pub(super) fn remove(piece: &mut Piece, route: &[usize]) {
    let (&last, outer) = route.split_last().expect("a path has a segment");
    group_at(piece, outer).entries.remove(last);
}

/// Nothing is changed if it fails.
pub(super) fn place(piece: &mut Piece, path: &[Segment], value: Piece) -> Result<(), String> {
    let (segment, rest) = path.split_first().expect("a path has a segment");
    let no_group =
        || format!("`{}` would be inside `{}`, which has no fields", segment.name, piece.text());
    let (route, group) =
        unwrapped(piece, segment.name.parse::<usize>().is_ok()).ok_or_else(no_group)?;
    let found = segment.find(group);
    let is_none = |index: usize| {
        group.entries[index].value.group().is_some_and(|inner| inner.is_option("None"))
    };
    let value = match (found, rest.first()) {
        (Some(index), Some(_)) if !is_none(index) => {
            return place(&mut group_at(piece, &route).entries[index].value, rest, value);
        }
        (_, Some(next)) => {
            let mut made = next.empty_group(segment);
            place(&mut made, rest, value)?;
            Piece::new(made.text())
        }
        (_, None) => value,
    };
    let len = group.entries.len();
    let is_index = segment.name.parse::<usize>().is_ok();
    let takes_key = group.is_keyed() || len == 0 && !is_index && group.form != Form::List;
    if let Some(index) = found {
        group_at(piece, &route).replace(index, value);
    } else if takes_key {
        let spelt = if segment.is_component {
            spelt(push_name, &segment.name)
        } else {
            segment.name.clone()
        };
        group_at(piece, &route).push(Some(MemberKey { label: segment.name.clone(), spelt }), value);
    } else if let Some(position) =
        segment.position().filter(|&position| position == len || !is_index)
    {
        let group = group_at(piece, &route);
        (len..position).for_each(|_| _ = group.push(None, Piece::new("0")));
        group.push(None, value);
    } else {
        return Err(format!(
            "`{}` has {len} elements by position, so the next can only be `{len}`",
            piece.text()
        ));
    }
    Ok(())
}
