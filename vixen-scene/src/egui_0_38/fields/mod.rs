//! The rows of a reflected value, which may stand for the values of several entities.

mod forms;
mod leaves;
mod numbers;
mod rotation;
mod typed;

use std::ops::Range;

use egui::text::{CCursor, CCursorRange};
use egui::{
    Align, Button, Context, DragValue, Id, Label, Layout, Response, RichText, Role, Sense, Stroke,
    TextEdit, Ui, WidgetInfo, vec2,
};
use vixen_ecs::__dynamic::walk::{self, Group};
use vixen_ecs::__dynamic::{Hint, Leaf, Style, path};
use vixen_ecs::{Entity, Reflect, VariantInfo, World};

use super::menus::with_docs;
use super::play::WHO_WROTE_THIS;
use super::{Inspector, WidgetStep};
use crate::editor::{Inherited, Inventory};

const CAPTION_WIDTH: f32 = 140.0;
/// How many elements, keys or edges are shown at once.
pub(super) const PAGE: usize = 50;
/// What stands for a value in which the selected entities differ.
pub(super) const MIXED: &str = "mixed";

/// A caption, and beside it what `contents` adds. They get the caption's id, for screen readers.
pub(super) fn row(ui: &mut Ui, caption: &str, docs: &str, contents: impl FnOnce(&mut Ui, Id)) {
    ui.horizontal(|ui| {
        let caption = in_caption(ui, |ui| with_docs(ui.add(Label::new(caption).truncate()), docs));
        contents(ui, caption.id);
    });
}

fn in_caption<T>(ui: &mut Ui, contents: impl FnOnce(&mut Ui) -> T) -> T {
    let size = vec2(CAPTION_WIDTH, ui.spacing().interact_size.y);
    let filled = |ui: &mut Ui| {
        ui.set_min_size(size);
        contents(ui)
    };
    ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), filled).inner
}

/// Which of `len` rows to show. If they are too many, it adds a row that chooses.
pub(super) fn page(ui: &mut Ui, len: usize, sought: Option<usize>) -> Range<usize> {
    if len <= PAGE {
        return 0..len;
    }
    let id = ui.scope_id().with("page");
    let first = sought.or_else(|| ui.data(|data| data.get_temp(id)));
    let mut first = first.filter(|&first| first < len).unwrap_or(0);
    row(ui, "show from", "", |ui, caption| {
        _ = ui.add(DragValue::new(&mut first).range(0..=len - 1)).labelled_by(caption)
    });
    ui.data_mut(|data| data.insert_temp(id, first));
    first..len.min(first + PAGE)
}

/// Gives a text field the focus, with all of its text selected.
pub(super) fn start_typing(context: &Context, field: Id) {
    let mut state = TextEdit::load_state(context, field).unwrap_or_default();
    state.cursor.set_char_range(Some(CCursorRange::two(CCursor::new(0), CCursor::new(usize::MAX))));
    state.store(context, field);
    context.memory_mut(|memory| memory.request_focus(field));
}

/// An arrow that points back. It is drawn, since a game's fonts may have none.
fn revert_button(ui: &mut Ui, name: &str) -> Response {
    let (rect, button) = ui.allocate_exact_size(vec2(14.0, 14.0), Sense::click());
    let colour = if button.hovered() {
        ui.visuals().strong_text_color()
    } else {
        ui.visuals().hyperlink_color
    };
    let at = |x: f32, y: f32| rect.center() + vec2(x, y);
    let tail =
        [at(-5.0, -2.0), at(3.0, -2.0), at(5.0, 0.0), at(5.0, 2.0), at(3.0, 4.0), at(-1.0, 4.0)];
    for line in [tail.to_vec(), vec![at(-2.0, -5.0), at(-5.0, -2.0), at(-2.0, 1.0)]] {
        ui.painter().line(line, Stroke::new(1.3, colour));
    }
    button.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("Revert {name}")));
    button.on_hover_text("This overrides the prefab. Click to revert it.")
}

/// What has been done to a value.
pub(super) enum Reaction {
    /// What lies at `route` is new.
    Changed {
        step: WidgetStep,
        route: Vec<usize>,
    },
    /// What has been typed is no value. `why` is empty while it may yet become one.
    Refused {
        widget: Id,
        why: String,
    },
    Reverted {
        route: Vec<usize>,
    },
    /// Who wrote it?
    Asked {
        route: Vec<usize>,
    },
}

pub(super) struct FieldEditor<'w> {
    world: &'w World,
    root: Entity,
    inventory: Option<&'w Inventory>,
    is_recorded: bool,
    /// The same component of the other selected entities.
    pub(super) peers: Vec<&'w dyn Reflect>,
    pub(super) inherited: Option<&'w Inherited>,
    /// A route to point out, and whether it has yet to be brought into view.
    pub(super) sought: Option<(&'w [usize], bool)>,
    pub(super) outcome: Option<Reaction>,
    /// The way to the piece that is being shown, and the hint that holds there.
    route: Vec<usize>,
    hint: Option<Hint>,
}

/// Gives a new element, or the new value of an `Opt`, its type's declared default.
fn freshen(value: &mut dyn Reflect) {
    if let Some(default) = value.info().declared_default() {
        walk::copy(&*default, value);
    }
}

fn has_only_numbers(value: &dyn Reflect) -> bool {
    Group::of(value).is_some_and(Group::is_fixed)
        && walk::children(value).all(|child| matches!(child.leaf(), Some(Leaf::Number(..))))
}

/// Whether it is a few numbers that fit side by side. Sliders do not.
fn is_short(value: &dyn Reflect, hint: Option<Hint>) -> bool {
    let has_no_names = Group::of(value).is_some_and(|group| match group {
        Group::Struct(fields) => fields.style == Style::Vector,
        _ => matches!(group, Group::Array(_)),
    });
    let fits = hint.map_or(has_no_names, |hint| hint == Hint::Colour);
    fits && value.child(4).is_none() && has_only_numbers(value)
}

fn has_rows_below(value: &dyn Reflect, hint: Option<Hint>) -> bool {
    value.child(0).is_some_and(|first| match Group::of(value) {
        Some(group) if group.is_transparent() => has_rows_below(first, walk::hint(value, 0, hint)),
        _ => !is_short(value, hint),
    })
}

impl<'w> FieldEditor<'w> {
    pub(super) fn new(world: &'w World, inspector: &'w Inspector) -> Self {
        Self {
            world,
            root: inspector.session.root,
            inventory: inspector.findings.inventory.as_deref(),
            is_recorded: inspector.play.is_some(),
            peers: Vec::new(),
            inherited: None,
            sought: None,
            outcome: None,
            route: Vec::new(),
            hint: None,
        }
    }

    pub(super) fn component(&mut self, ui: &mut Ui, value: &mut dyn Reflect) {
        if let Some(Group::Struct(_)) = Group::of(value) {
            self.below(ui, value);
        } else {
            self.field(ui, "value", "", value, |_| ());
        }
    }

    /// Does something with one child of `value`.
    fn within(
        &mut self,
        value: &mut dyn Reflect,
        index: usize,
        then: impl FnOnce(&mut Self, &mut dyn Reflect),
    ) {
        let hint = self.hint;
        let inherited = self.inherited;
        self.hint = walk::hint(value, index, hint);
        // An override takes a list, a map, a variant or an `Opt` whole.
        self.inherited = inherited.filter(|_| Group::of(value).is_some_and(Group::is_fixed));
        self.route.push(index);
        if let Some(child) = value.child_mut(index) {
            then(self, child);
        }
        self.route.pop();
        (self.hint, self.inherited) = (hint, inherited);
    }

    /// Where each peer first differs from `value`, which is the piece that is being shown.
    fn differences(&self, value: &dyn Reflect) -> impl Iterator<Item = Vec<usize>> {
        self.peers.iter().filter_map(move |&whole| {
            let peer =
                path::follow(whole, &self.route).filter(|peer| peer.info().id == value.info().id);
            peer.map_or(Some(Vec::new()), |peer| {
                walk::first_difference(value, peer, &|a, b| a == b)
            })
        })
    }

    /// Whether the peers differ in a leaf, or in which children a group has.
    fn is_mixed(&self, value: &dyn Reflect) -> bool {
        self.differences(value).any(|route| route.is_empty())
    }

    fn differs(&self, value: &dyn Reflect) -> bool {
        self.differences(value).next().is_some()
    }

    /// Notes that the piece which is being shown has changed.
    fn note(&mut self, step: WidgetStep) {
        self.outcome.get_or_insert_with(|| Reaction::Changed { step, route: self.route.clone() });
    }

    /// Gives the focus to the first widget of the piece that is sought.
    fn offer_focus(&mut self, widget: &Response) {
        if let Some((sought, is_new @ true)) = &mut self.sought
            && self.route.starts_with(sought)
        {
            start_typing(&widget.ctx, widget.id);
            *is_new = false;
        }
    }

    /// A row and those below it. `first` goes before the value's own widgets.
    fn field(
        &mut self,
        ui: &mut Ui,
        name: &str,
        docs: &str,
        value: &mut dyn Reflect,
        first: impl FnOnce(&mut Ui),
    ) {
        ui.push_id(name, |ui| {
            ui.horizontal(|ui| {
                let caption = self.caption(ui, name, docs, value);
                first(ui);
                self.beside(ui, caption, value);
            });
            if has_rows_below(value, self.hint) && !self.is_mixed(value) {
                ui.indent("below", |ui| self.below(ui, value));
            }
        });
    }

    /// It is marked if the field is sought or overridden, and then has a button that reverts it.
    fn caption(&mut self, ui: &mut Ui, name: &str, docs: &str, value: &dyn Reflect) -> Id {
        let is_overridden =
            self.inherited.is_some_and(|inherited| inherited.is_overridden(value, &self.route));
        let sought = self.sought.filter(|(route, _)| {
            *route == self.route
                || route.starts_with(&self.route) && !has_rows_below(value, self.hint)
        });
        let mut text = RichText::new(name);
        if sought.is_some() {
            text = text.underline().color(ui.visuals().warn_fg_color);
        } else if is_overridden {
            text = text.color(ui.visuals().hyperlink_color);
        }
        in_caption(ui, |ui| {
            let caption = with_docs(ui.add(Label::new(text).truncate()), docs);
            if self.is_recorded {
                caption.interact(Sense::CLICK).context_menu(|ui| {
                    if ui.button(WHO_WROTE_THIS).clicked() {
                        self.outcome = Some(Reaction::Asked { route: self.route.clone() });
                    }
                });
            }
            if sought.is_some_and(|(_, is_new)| is_new) {
                caption.scroll_to_me(Some(Align::Center));
            }
            if is_overridden && revert_button(ui, name).clicked() {
                self.outcome = Some(Reaction::Reverted { route: self.route.clone() });
            }
            caption.id
        })
    }

    /// The part of a value that goes on its own row.
    fn beside(&mut self, ui: &mut Ui, caption: Id, value: &mut dyn Reflect) {
        let Some(group) = Group::of(value) else { return self.leaf(ui, caption, value) };
        if value.info().is_quaternion() && self.hint.is_none() {
            return self.rotation(ui, caption, value);
        }
        self.form(ui, caption, value, group);
        if self.hint == Some(Hint::Colour) && has_only_numbers(value) {
            self.colour(ui, value);
        }
        if (group.is_transparent() || is_short(value, self.hint)) && !self.is_mixed(value) {
            for index in 0..walk::children(value).count() {
                self.within(value, index, |editor, child| editor.beside(ui, caption, child));
            }
        }
    }

    /// The rows of a value's children.
    fn below(&mut self, ui: &mut Ui, value: &mut dyn Reflect) {
        match Group::of(value) {
            Some(Group::Newtype | Group::Opt(true)) => self.within(value, 0, |editor, child| {
                if !editor.is_mixed(child) {
                    editor.below(ui, child)
                }
            }),
            Some(Group::Struct(fields) | Group::Variant(_, &VariantInfo { fields, .. })) => {
                for (index, field) in fields.list.iter().enumerate() {
                    self.within(value, index, |editor, child| {
                        editor.field(ui, field.name(), field.docs(), child, |_| ())
                    });
                }
            }
            Some(Group::Array(len)) => self.elements(ui, value, len, false),
            Some(Group::List(len) | Group::Map(len)) => self.elements(ui, value, len, true),
            Some(Group::Opt(false)) | None => {}
        }
    }

    fn elements(&mut self, ui: &mut Ui, value: &mut dyn Reflect, len: usize, is_list: bool) {
        let sought = self.sought.filter(|&(_, is_new)| is_new);
        let sought =
            sought.and_then(|(route, _)| route.strip_prefix(&self.route[..])?.first().copied());
        let can_remove = !self.differs(value);
        let mut removed = None;
        for index in page(ui, len, sought) {
            let key = walk::key(value, index).map_or_else(|| index.to_string(), path::spell_key);
            let remover = |ui: &mut Ui| {
                if is_list {
                    let button = ui.add_enabled(can_remove, Button::new("x").small());
                    let name = || format!("Remove element {key}");
                    button.widget_info(|| WidgetInfo::labeled(Role::Button, can_remove, name()));
                    removed = removed
                        .or(button.on_hover_text("Remove this element").clicked().then_some(index));
                }
            };
            self.within(value, index, |editor, child| {
                editor.field(ui, &format!("[{key}]"), "", child, remover)
            });
        }
        if let Some(index) = removed {
            value.remove_element(index);
            self.note(WidgetStep::New);
        }
    }
}
