//! What a migration sees and changes.

use std::cell::{Cell, RefCell};
use std::fmt;

use vixen_ecs::{Value, registry};

use super::path::{self, Segment, group_at, locate, place, remove, unwrapped};
use super::piece::{Piece, is_ron, with_node};
use super::values::Spellings;
use crate::diagnostic::{Diagnostic, SceneError};
use crate::document::{Splices, WrittenEntity};
use crate::syntax::Node;
use crate::syntax::literal::{push_name, spelt};

const COMPONENTS: &str = "components";
const DISABLED: &str = "disabled_components";

/// What a probe finds wherever nothing is written.
const STAND_IN: &str = "1";

/// One entity of an old file, or its resources, as it is written there.
///
/// A path is like `Health.armour`, `Quest.steps[2]`, `Ammo[Primary].rounds` or `Likes[bob].amount`.
/// The old types are gone, so a [`Value`] says only what the text does: a reference is the id as a text, a tuple or a
/// vector is a list, and what was omitted is not there. An instance or a part is seen as the entity
/// that it expands to.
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
///     if let Some(armour) = old.take_as::<f32>("Health.armour")? {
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
    pub(super) journal: Option<Journal>,
}

/// What the migrations have done to an instance or a part.
#[derive(Default)]
pub(super) struct Journal {
    pub(super) reads: RefCell<Vec<Vec<Segment>>>,
    /// The text of each value that was read.
    pub(super) found: RefCell<Vec<String>>,
    /// Those of the reads that would take what they find.
    pub(super) takes: Vec<Vec<Segment>>,
    pub(super) writes: Vec<Vec<Segment>>,
    pub(super) has_read_the_id: Cell<bool>,
    /// Whether any read has found nothing.
    pub(super) has_missed: Cell<bool>,
    /// Whether it finds a stand-in wherever nothing is written, which shows where that would go.
    pub(super) is_probe: bool,
}

impl OldEntity {
    fn new(text: &str, id: Option<String>, is_resources: bool) -> Self {
        Self {
            piece: Piece::new(text),
            id,
            is_resources,
            spellings: RefCell::default(),
            switched_off: Vec::new(),
            journal: None,
        }
    }

    pub(super) fn of_text(text: &str, id: Option<&str>) -> Self {
        Self::new(text, id.map(Into::into), false)
    }

    pub(crate) fn of_entity(entity: &WrittenEntity<'_>) -> Self {
        let id = entity.part.or(entity.id).and_then(Node::text);
        Self::of_text(entity.node.source(), id.as_deref())
    }

    pub(crate) fn of_resources(map: Option<Node<'_>>) -> Self {
        Self::new(map.map_or("{}", Node::source), None, true)
    }

    /// The entity's id, if it has one.
    pub fn id(&self) -> Option<&str> {
        if let Some(journal) = &self.journal {
            journal.has_read_the_id.set(true);
        }
        self.id.as_deref()
    }

    /// Whether this is the file's resources, each of which a path names as it would a component.
    /// Every file has them once, also if there are none.
    pub fn is_resources(&self) -> bool {
        self.is_resources
    }

    /// What is written at `path`, if anything is. [`get_as`](Self::get_as) takes every spelling.
    pub fn get(&self, path: &str) -> Option<Value> {
        Some(self.spellings.borrow_mut().read(self.read(&self.parse(path))?))
    }

    /// Takes out what is written at `path`. The later elements of a list or a tuple move up, but
    /// a vector's axis, as in `position.y`, is left as zero.
    pub fn take(&mut self, path: &str) -> Option<Value> {
        let path = self.parse(path);
        let text = self.read(&path);
        let (last, outer) = path.split_last()?;
        if let Some(journal) = &mut self.journal {
            journal.takes.push(path.clone());
            // The later elements move up.
            if last.position().is_some() && !last.is_axis() {
                journal.reads.get_mut().push(outer.to_vec());
                journal.takes.push(outer.to_vec());
            }
        }
        let value = self.spellings.get_mut().read(text?);
        self.cut(&path);
        if outer.is_empty() && self.switch_on(last) {
            self.switched_off.push([last.name.clone(), value.to_string()]);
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
        let path = self.parse(path);
        let value = value.into();
        let text = match path.last() {
            Some(last) if last.may_hold_a_list() => {
                self.spellings.get_mut().write_with_lists(&value)
            }
            _ => self.spellings.get_mut().write(&value),
        };
        let text = text.map_err(refuse)?;
        if !is_ron(&text) {
            return Err(refuse(format!("`{text}` is not RON")).into());
        }
        self.put(&path, &text).map_err(refuse)?;
        let is_back = |[name, taken]: &[String; 2]| {
            *name == path[0].name || path.len() == 1 && *taken == value.to_string()
        };
        if let Some(index) = self.switched_off.iter().position(is_back) {
            self.switched_off.swap_remove(index);
            let place_in_list = [Segment::named(DISABLED), Segment::index(self.disabled().len())];
            let name = Piece::new(spelt(push_name, &path[0].name));
            place(&mut self.piece, &place_in_list, name).map_err(refuse)?;
        }
        if let Some(journal) = &mut self.journal {
            journal.writes.push(path);
        }
        Ok(())
    }

    /// A component that a later migration sets is a new one.
    pub(super) fn end_migration(&mut self) {
        self.switched_off.clear();
    }

    pub(super) fn parse(&self, path: &str) -> Vec<Segment> {
        path::parse(path, |name| self.find(&[Segment::component(name)]).is_some())
    }

    /// The way from its own text to what lies at `path`.
    fn within(&self, path: &[Segment]) -> Vec<Segment> {
        let start = if self.is_resources { None } else { Some(Segment::named(COMPONENTS)) };
        start.into_iter().chain(path.iter().cloned()).collect()
    }

    pub(super) fn find(&self, path: &[Segment]) -> Option<&Piece> {
        Some(locate(&self.piece, &self.within(path))?.1)
    }

    /// The text that a migration finds at `path`.
    fn read(&self, path: &[Segment]) -> Option<String> {
        let text = self.find(path).map(Piece::text);
        let is_resource = || {
            let name = &path[0].name;
            registry().find(name).is_none() && registry().find_resource(name).is_some()
        };
        let Some(journal) = self.journal.as_ref().filter(|_| text.is_some() || !is_resource())
        else {
            return text;
        };
        journal.reads.borrow_mut().push(path.to_vec());
        journal.found.borrow_mut().extend(text.clone());
        journal.has_missed.update(|has_missed| has_missed || text.is_none());
        if journal.is_probe { text.or(Some(STAND_IN.into())) } else { text }
    }

    pub(crate) fn text_at(&self, path: &str) -> Option<String> {
        self.read(&self.parse(path))
    }

    pub(crate) fn is_probe(&self) -> bool {
        self.journal.as_ref().is_some_and(|journal| journal.is_probe)
    }

    pub(super) fn put(&mut self, path: &[Segment], text: &str) -> Result<(), String> {
        let path = self.within(path);
        place(&mut self.piece, &path, Piece::new(text))
    }

    pub(super) fn cut(&mut self, path: &[Segment]) {
        let Some((route, _)) = locate(&self.piece, &self.within(path)) else { return };
        let (&last, outer) = route.split_last().expect("a path has a segment");
        let group = group_at(&mut self.piece, outer);
        if path.last().is_some_and(Segment::is_axis) && !group.is_keyed() {
            group.replace(last, Piece::new("0"));
        } else {
            group.entries.remove(last);
        }
    }

    /// The names of its disabled components.
    pub(super) fn disabled(&self) -> Vec<String> {
        let list = locate(&self.piece, &[Segment::named(DISABLED)]);
        let items = list
            .and_then(|(_, list)| unwrapped(list, true))
            .into_iter()
            .flat_map(|(_, list)| &list.entries);
        let label = |text: String| with_node(&text, |node| node.label().map(String::from))?;
        items.map(|item| label(item.value.text()).unwrap_or_default()).collect()
    }

    pub(super) fn set_disabled(&mut self, names: &[String]) {
        let names = Vec::from_iter(names.iter().map(|name| spelt(push_name, name)));
        let list = Piece::new(format!("[{}]", names.join(", ")));
        _ = place(&mut self.piece, &[Segment::named(DISABLED)], list);
    }

    /// Returns whether the component was disabled.
    pub(super) fn switch_on(&mut self, component: &Segment) -> bool {
        let Some(index) = self.disabled().iter().position(|name| component.names(name)) else {
            return false;
        };
        let item = locate(&self.piece, &[Segment::named(DISABLED), Segment::index(index)]);
        let (route, _) = item.expect("it was just seen");
        remove(&mut self.piece, &route);
        true
    }

    /// The name and the text of each component or resource.
    pub(crate) fn components(&self) -> Vec<(String, String)> {
        let map = self.find(&[]).and_then(|map| unwrapped(map, true));
        let entries = map.into_iter().flat_map(|(_, map)| &map.entries);
        entries
            .filter_map(|entry| Some((entry.key.as_ref()?.label.clone(), entry.value.text())))
            .collect()
    }

    /// The names of the resources, if it is those.
    pub(super) fn names(&self) -> impl Iterator<Item = String> {
        let entries = self.piece.group().into_iter().flat_map(|group| &group.entries);
        entries.filter_map(|entry| Some(entry.key.as_ref()?.label.clone()))
    }

    /// As changes to the text that it was made from.
    pub(crate) fn splices(&self) -> Splices {
        self.piece.splices()
    }

    pub(crate) fn text(&self) -> String {
        self.piece.text()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.piece.group().is_none_or(|group| group.entries.is_empty())
    }
}

impl fmt::Debug for OldEntity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text())
    }
}
