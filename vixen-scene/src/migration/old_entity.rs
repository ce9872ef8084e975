//! What a migration sees and changes.

use std::cell::RefCell;
use std::fmt;

use vixen_ecs::__dynamic::path;
use vixen_ecs::{Value, registry};

use super::piece::{MemberKey, Opened, Piece, is_ron, with_node};
use super::values::Spellings;
use crate::diagnostic::{Diagnostic, SceneError};
use crate::document::{Splices, WrittenEntity};
use crate::syntax::literal::{push_name, push_text, spelt};
use crate::syntax::{Form, Node};

const COMPONENTS: &str = "components";
const DISABLED: &str = "disabled_components";
const AXES: [&str; 4] = ["x", "y", "z", "w"];

/// One entity of an old file, or its resources, as it is written there.
///
/// A path is like `Health.armour`, `Quest.steps[2]`, `Ammo[Primary].rounds` or `Likes[bob].amount`.
/// The old types are gone, so a [`Value`] says only what the text does: a reference is the id as a text, a tuple or a
/// vector is a list, and what was omitted is not there.
///
/// ```standalone_crate
/// # use {bytemuck::Zeroable, vixen_ecs::prelude::*};
/// use vixen_scene::{OldEntity, Scene, SceneError};
///
/// #[derive(Clone, Zeroable, Component)]
/// struct Health { current: f32 }
///
/// #[derive(Clone, Zeroable, Component)]
/// struct Armour(f32);
///
/// fn move_armour(old: &mut OldEntity) -> Result<(), SceneError> {
///     if let Some(armour) = old.take("Health.armour") {
///         old.set("Armour", armour)?;
///     }
///     Ok(())
/// }
/// vixen_scene::register_migration!(1, move_armour);
///
/// # fn main() -> Result<(), SceneError> {
/// let scene = Scene::from_ron("(entities: [(components: {Health: (current: 9, armour: 2)})])")?;
/// assert!(scene.to_ron().contains("Armour: 2.0,") && scene.to_ron().contains("revision: 1,"));
/// # Ok(())
/// # }
/// ```
pub struct OldEntity {
    /// The entity, or else the map of resources.
    piece: Piece,
    id: Option<String>,
    is_resources: bool,
    spellings: RefCell<Spellings>,
    /// The name and the value of each disabled component that was taken. It is disabled again
    /// where either comes back.
    switched_off: Vec<[String; 2]>,
}

impl OldEntity {
    fn new(text: &str, id: Option<String>, is_resources: bool) -> Self {
        Self {
            piece: Piece::new(text),
            id,
            is_resources,
            spellings: RefCell::default(),
            switched_off: Vec::new(),
        }
    }

    pub(crate) fn of_entity(entity: &WrittenEntity<'_>) -> Self {
        Self::new(
            entity.node.source(),
            entity.part.or(entity.id).and_then(Node::text).map(Into::into),
            false,
        )
    }

    pub(crate) fn of_resources(map: Option<Node<'_>>) -> Self {
        Self::new(map.map_or("{}", Node::source), None, true)
    }

    /// As changes to the text that it was made from.
    pub(crate) fn splices(&self) -> Splices {
        self.piece.splices()
    }

    pub(super) fn text_if_changed(&self) -> Option<String> {
        self.piece.group().filter(|group| !group.entries.is_empty()).map(|_| self.piece.text())
    }

    /// The names of the resources, if it is those.
    pub(super) fn names(&self) -> impl Iterator<Item = String> {
        let entries = self.piece.group().into_iter().flat_map(|group| &group.entries);
        entries.filter_map(|entry| Some(entry.key.as_ref()?.label.clone()))
    }

    /// The entity's id, if it has one.
    pub fn id(&self) -> Option<&str> {
        self.id.as_deref()
    }

    /// Whether this is the file's resources, each of which a path names as it would a component.
    /// Every file has them once, also if there are none.
    pub fn is_resources(&self) -> bool {
        self.is_resources
    }

    /// What is written at `path`, if anything is.
    pub fn get(&self, path: &str) -> Option<Value> {
        let (_, piece) = locate(&self.piece, &self.steps(path))?;
        Some(self.spellings.borrow_mut().read(piece.text()))
    }

    /// Takes out what is written at `path`. The later elements of a list or a tuple move up, but
    /// a vector's axis, as in `position.y`, is left as zero.
    pub fn take(&mut self, path: &str) -> Option<Value> {
        let steps = self.steps(path);
        let (route, piece) = locate(&self.piece, &steps)?;
        let value = self.spellings.get_mut().read(piece.text());
        let (&last, outer) = route.split_last()?;
        let group = group_at(&mut self.piece, outer);
        if steps.last()?.is_axis() && !group.is_keyed() {
            group.replace(last, Piece::new("0"));
        } else {
            group.entries.remove(last);
        }
        if let [_, name] = &steps[..]
            && !self.is_resources
            && let Some((mut route, list)) = locate(&self.piece, &[Segment::field(DISABLED)])
            && let Some((inner, list)) = unwrapped(list, true)
            && let Some(index) = list
                .entries
                .iter()
                .position(|entry| label_of(&entry.value).is_some_and(|label| name.names(&label)))
        {
            route.extend(inner.into_iter().chain([index]));
            remove(&mut self.piece, &route);
            self.switched_off.push([name.name.clone(), value.to_string()]);
        }
        Some(value)
    }

    /// Writes `value` at `path`, and makes the component and the structs on the way if they are
    /// not there. A value that is only moved keeps its bits.
    ///
    /// # Errors
    /// If the path leads into what is no group, or past the end of a list, or if the value is an
    /// `Entity`. Whether the value fits its type is checked after the last migration.
    pub fn set(&mut self, path: &str, value: impl Into<Value>) -> Result<(), SceneError> {
        let refuse =
            |why| Diagnostic::error(format_args!("cannot set `{path}`: {why}")).within(None, path);
        let steps = self.steps(path);
        let value = value.into();
        let text = self.spellings.borrow().write(&value).map_err(refuse)?;
        if !is_ron(&text) {
            return Err(refuse(format!("`{text}` is not RON")).into());
        }
        place(&mut self.piece, &steps, Piece::new(text)).map_err(refuse)?;
        if let [_, name, inside @ ..] = &steps[..]
            && let Some(index) = self.switched_off.iter().position(|taken| {
                taken[0] == name.name || inside.is_empty() && taken[1] == value.to_string()
            })
        {
            self.switched_off.swap_remove(index);
            let list = locate(&self.piece, &[Segment::field(DISABLED)])
                .and_then(|(_, list)| unwrapped(list, true));
            let end = Segment {
                is_bracketed: true,
                ..Segment::field(&list.map_or(0, |(_, list)| list.entries.len()).to_string())
            };
            place(
                &mut self.piece,
                &[Segment::field(DISABLED), end],
                Piece::new(spelt(push_name, &name.name)),
            )
            .map_err(refuse)?;
        }
        Ok(())
    }

    /// The way from the piece to what `path` names.
    fn steps(&self, path: &str) -> Vec<Segment> {
        let mut steps = Vec::from_iter((!self.is_resources).then(|| Segment::field(COMPONENTS)));
        // A name may itself contain dots, so the longest one that is written or known wins.
        let ends = || path.match_indices(['.', '[']).map(|(end, _)| end).chain([path.len()]);
        let head = |end: usize| Segment {
            is_bracketed: true,
            is_component: true,
            ..Segment::field(&path[..end])
        };
        let is_known = |&end: &usize| {
            registry().find(&path[..end]).is_some()
                || locate(&self.piece, &[&steps[..], &[head(end)]].concat()).is_some()
        };
        let end = ends().rfind(is_known).or(ends().next()).unwrap_or(0);
        steps.push(head(end));
        let mut segments = path::segments(&path[end..]);
        if registry()
            .find(&path[..end])
            .is_some_and(|found| found.is_ok_and(|info| info.is_relation()))
        {
            let target = |id| Segment {
                is_bracketed: true,
                ..Segment::field(&spelt(push_text, &path::read_id(id)))
            };
            steps.extend(segments.next().map(target));
        }
        for segment in segments {
            let start = segment.as_ptr().addr() - path.as_ptr().addr();
            steps.push(Segment {
                is_bracketed: path[..start].ends_with('['),
                ..Segment::field(segment)
            });
        }
        steps
    }
}

impl fmt::Debug for OldEntity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.piece.text())
    }
}

/// One segment of a path.
#[derive(Clone)]
struct Segment {
    name: String,
    is_bracketed: bool,
    is_component: bool,
}

impl Segment {
    fn field(name: &str) -> Self {
        Self { name: name.to_owned(), is_bracketed: false, is_component: false }
    }

    /// A component is also known by its aliases.
    fn names(&self, label: &str) -> bool {
        let ty = |name| Some(registry().find(name)?.ok()?.component_type());
        label == self.name
            || self.is_component && ty(label).is_some_and(|written| Some(written) == ty(&self.name))
    }

    fn is_axis(&self) -> bool {
        AXES.contains(&&*self.name)
    }

    /// As a position, which a vector's axis has too.
    fn position(&self) -> Option<usize> {
        self.name.parse().ok().or_else(|| AXES.iter().position(|&axis| axis == self.name))
    }

    fn find(&self, group: &Opened) -> Option<usize> {
        if !group.is_keyed() {
            return self.position().filter(|&position| position < group.entries.len());
        }
        let mut keys = group.entries.iter().map(|entry| entry.key.as_ref());
        keys.position(|key| key.is_some_and(|key| self.names(&key.label) || key.spelt == self.name))
    }

    /// The text of a group that has nothing yet, and in which this step can be taken.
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

fn label_of(piece: &Piece) -> Option<String> {
    with_node(&piece.text(), |node| node.label().map(String::from))?
}

/// The group inside any `Some`, and the route to it. Unless the next step is `by_position`, it
/// also goes through brackets that hold only a group, as ron writes them for a newtype.
fn unwrapped(mut piece: &Piece, by_position: bool) -> Option<(Vec<usize>, &Opened)> {
    let mut route = Vec::new();
    loop {
        let group = piece.group().filter(|group| !group.is_option("None"))?;
        let is_wrapper = |only: &Piece| {
            group.is_option("Some")
                || !by_position && only.group().is_some_and(|group| group.form != Form::Word)
        };
        match &group.entries[..] {
            [only] if group.form == Form::Tuple && is_wrapper(&only.value) => piece = &only.value,
            _ => return Some((route, group)),
        }
        route.push(0);
    }
}

/// What the steps lead to, and the index of each entry on the way.
fn locate<'a>(mut piece: &'a Piece, steps: &[Segment]) -> Option<(Vec<usize>, &'a Piece)> {
    let mut route = Vec::new();
    for step in steps {
        let (inner, group) = unwrapped(piece, step.name.parse::<usize>().is_ok())?;
        let index = step.find(group)?;
        route.extend(inner.into_iter().chain([index]));
        piece = &group.entries[index].value;
    }
    Some((route, piece))
}

fn group_at<'a>(piece: &'a mut Piece, route: &[usize]) -> &'a mut Opened {
    let open = |piece: &'a mut Piece| piece.group_mut().expect("the route was found");
    route.iter().fold(open(piece), |group, &index| open(&mut group.entries[index].value))
}

fn remove(piece: &mut Piece, route: &[usize]) {
    let (&last, outer) = route.split_last().expect("a path has a step");
    group_at(piece, outer).entries.remove(last);
}

/// Nothing is changed if it fails.
fn place(piece: &mut Piece, steps: &[Segment], value: Piece) -> Result<(), String> {
    let (step, rest) = steps.split_first().expect("a path has a step");
    let no_group =
        || format!("`{}` would be inside `{}`, which has no fields", step.name, piece.text());
    let (route, group) =
        unwrapped(piece, step.name.parse::<usize>().is_ok()).ok_or_else(no_group)?;
    let found = step.find(group);
    let is_none = |index: usize| {
        group.entries[index].value.group().is_some_and(|inner| inner.is_option("None"))
    };
    let value = match (found, rest.first()) {
        (Some(index), Some(_)) if !is_none(index) => {
            return place(&mut group_at(piece, &route).entries[index].value, rest, value);
        }
        (_, Some(next)) => {
            let mut made = next.empty_group(step);
            place(&mut made, rest, value)?;
            Piece::new(made.text())
        }
        (_, None) => value,
    };
    let len = group.entries.len();
    let is_index = step.name.parse::<usize>().is_ok();
    let takes_key = group.is_keyed() || len == 0 && !is_index && group.form != Form::List;
    if let Some(index) = found {
        group_at(piece, &route).replace(index, value);
    } else if takes_key {
        let spelt =
            if step.is_component { spelt(push_name, &step.name) } else { step.name.clone() };
        group_at(piece, &route).push(Some(MemberKey { label: step.name.clone(), spelt }), value);
    } else if let Some(position) = step.position().filter(|&position| position == len || !is_index)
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
