//! A widget for every reflected type.

use std::ops::Range;

use egui::{
    Align, ComboBox, DragValue, Id, Label, Layout, Response, Role, TextEdit, Ui, WidgetInfo, vec2,
};
use vixen_ecs::__private::walk::{self, Group};
use vixen_ecs::__private::{Leaf, LeafMut, Number, NumberMut, Style, path};
use vixen_ecs::{Entity, Reflect, VariantInfo, World};

use super::label;
use super::menus::{choose_entity, with_docs};
use super::typed::{drafted, new_key};

const CAPTION_WIDTH: f32 = 140.0;
/// How many elements, keys or edges are shown at once.
const PAGE: usize = 50;

/// A caption, and beside it what `contents` adds. They get the caption's id, for screen readers.
pub(super) fn row(ui: &mut Ui, caption: &str, docs: &str, contents: impl FnOnce(&mut Ui, Id)) {
    ui.horizontal(|ui| {
        let size = vec2(CAPTION_WIDTH, ui.spacing().interact_size.y);
        let caption =
            ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), |ui| {
                ui.set_min_size(size);
                with_docs(ui.add(Label::new(caption).truncate()), docs).id
            });
        contents(ui, caption.inner);
    });
}

/// Which of `len` rows to show. If they are too many, it adds a row that chooses.
pub(super) fn page(ui: &mut Ui, len: usize) -> Range<usize> {
    if len <= PAGE {
        return 0..len;
    }
    let id = ui.scope_id().with("page");
    let mut first = ui.data(|data| data.get_temp(id)).filter(|&first| first < len).unwrap_or(0);
    row(ui, "show from", "", |ui, caption| {
        _ = ui.add(DragValue::new(&mut first).range(0..=len - 1)).labelled_by(caption)
    });
    ui.data_mut(|data| data.insert_temp(id, first));
    first..len.min(first + PAGE)
}

pub(super) struct FieldEditor<'w> {
    pub(super) world: &'w World,
    pub(super) root: Entity,
    /// The widget that has changed the value, if one has.
    pub(super) changed_by: Option<Id>,
}

fn is_transparent(value: &dyn Reflect) -> bool {
    Group::of(value).is_some_and(Group::is_transparent)
}

/// Whether it is a few numbers that fit side by side.
fn is_short_vector(value: &dyn Reflect) -> bool {
    let has_no_names = Group::of(value).is_some_and(|group| match group {
        Group::Array(_) => true,
        Group::Struct(fields) => fields.style == Style::Vector,
        Group::Newtype | Group::Variant(..) | Group::List(_) | Group::Opt(_) | Group::Map(_) => {
            false
        }
    });
    has_no_names
        && value.child(4).is_none()
        && walk::children(value).all(|child| matches!(child.leaf(), Some(Leaf::Number(..))))
}

impl FieldEditor<'_> {
    pub(super) fn component(&mut self, ui: &mut Ui, value: &mut dyn Reflect) {
        if let Some(Group::Struct(_)) = Group::of(value) {
            self.below(ui, value);
        } else {
            self.field(ui, "value", "", value);
        }
    }

    fn field(&mut self, ui: &mut Ui, caption: &str, docs: &str, value: &mut dyn Reflect) {
        ui.push_id(caption, |ui| {
            row(ui, caption, docs, |ui, caption| self.beside(ui, caption, value));
            if has_rows_below(value) {
                ui.indent("below", |ui| self.below(ui, value));
            }
        });
    }

    fn note(&mut self, response: &Response, is_changed: bool) -> bool {
        self.changed_by = self.changed_by.or(is_changed.then_some(response.id));
        is_changed
    }

    /// The part of a value that goes on its own row.
    fn beside(&mut self, ui: &mut Ui, caption: Id, value: &mut dyn Reflect) {
        let Some(group) = Group::of(value) else { return self.leaf(ui, caption, value) };
        self.form(ui, caption, value, group);
        if group.is_transparent() || is_short_vector(value) {
            for index in 0.. {
                let Some(child) = value.child_mut(index) else { break };
                self.beside(ui, caption, child);
            }
        }
    }

    fn leaf(&mut self, ui: &mut Ui, caption: Id, value: &mut dyn Reflect) {
        let kind = value.info().handle_kind();
        let Some(place) = value.leaf_mut() else { return };
        match place {
            LeafMut::Number(place) => self.number(ui, caption, place),
            LeafMut::Bool(flag) => {
                let response = ui.add(egui::Checkbox::without_text(flag)).labelled_by(caption);
                self.note(&response, response.changed());
            }
            LeafMut::Text(text) => {
                let field = if text.contains('\n') {
                    TextEdit::multiline(text.as_mut_string())
                } else {
                    TextEdit::singleline(text.as_mut_string())
                };
                let response = ui.add(field.desired_width(f32::INFINITY)).labelled_by(caption);
                self.note(&response, response.changed());
            }
            LeafMut::Char(character) => {
                let mut text = character.to_string().replace('\0', "");
                let response = ui
                    .add(TextEdit::singleline(&mut text).desired_width(24.0))
                    .labelled_by(caption);
                if self.note(&response, response.changed()) {
                    *character = text
                        .replacen(*character, "", usize::from(text.chars().count() > 1))
                        .chars()
                        .next()
                        .unwrap_or('\0');
                }
            }
            LeafMut::Foreign(foreign) => {
                let shown = foreign.text();
                let (response, typed) = drafted(ui, caption, &shown, |text| foreign.read_ron(text));
                self.note(&response, typed && foreign.text() != shown);
            }
            LeafMut::Entity(entity) => {
                let button = ui.button(label(self.world, *entity)).labelled_by(caption);
                let accepts =
                    |other| kind.is_none_or(|kind| self.world.kind_name(other) == Some(kind.name));
                let chosen =
                    choose_entity(&button, self.world, self.root, accepts).unwrap_or(*entity);
                self.note(&button, std::mem::replace(entity, chosen) != chosen);
            }
        }
    }

    /// The widget that decides which children a value has.
    fn form(&mut self, ui: &mut Ui, caption: Id, value: &mut dyn Reflect, group: Group) {
        match group {
            Group::Variant(form, _) => {
                let (mut chosen, variants) = (form, value.info().variants());
                let combo = ComboBox::from_id_salt("variant")
                    .selected_text(variants[form].name())
                    .show_ui(ui, |ui| {
                        for (index, variant) in variants.iter().enumerate() {
                            with_docs(
                                ui.selectable_value(&mut chosen, index, variant.name()),
                                variant.docs(),
                            );
                        }
                    });
                self.note(&combo.response.labelled_by(caption), chosen != form);
                value.set_form(chosen);
            }
            Group::Opt(was_some) => {
                let mut is_some = was_some;
                let response = ui
                    .checkbox(&mut is_some, if was_some { "" } else { "None" })
                    .labelled_by(caption);
                self.note(&response, response.changed());
                value.set_form(is_some.into());
            }
            Group::List(len) => {
                ui.weak(format!("{len} in all"));
                let response = ui.small_button("Add element");
                if self.note(&response, response.clicked()) {
                    value.set_form(len + 1);
                }
            }
            Group::Map(len) => {
                ui.weak(format!("{len} in all"));
                if let Some(response) = new_key(ui, value) {
                    self.note(&response, true);
                }
            }
            Group::Newtype | Group::Struct(_) | Group::Array(_) => {}
        }
    }

    fn number(&mut self, ui: &mut Ui, caption: Id, place: NumberMut<'_>) {
        let number = place.get();
        // The text is the exact value, which an `f64` is not for the widest integers.
        let (text, typed) = (number.to_string(), std::cell::Cell::new(None));
        let (is_float, shown) =
            (matches!(number, Number::F32(_) | Number::F64(_)), text.parse().unwrap_or(0.0));
        let mut edited: f64 = shown;
        let widget = DragValue::new(&mut edited)
            .speed(if is_float { (shown.abs() / 200.0).clamp(0.01, 1e6) } else { 0.2 })
            .custom_formatter(|value, _| {
                if value == shown || value.is_nan() { text.clone() } else { value.to_string() }
            })
            .custom_parser(|input| {
                typed.set(
                    input
                        .trim()
                        .parse()
                        .map(Number::Signed)
                        .or(input.trim().parse().map(Number::Unsigned))
                        .ok(),
                );
                input.trim().parse().ok()
            });
        let response = ui.add(widget).labelled_by(caption);
        let new = if is_float {
            Number::F64(edited)
        } else {
            typed.get().unwrap_or(Number::F64(edited.round()))
        };
        let is_new = match typed.get() {
            Some(typed) if !is_float => typed.to_string() != text,
            _ => response.changed() && new.to_f64().to_bits() != shown.to_bits(),
        };
        self.note(&response, is_new && place.set(new));
    }

    /// The rows of a value's children.
    fn below(&mut self, ui: &mut Ui, value: &mut dyn Reflect) {
        match Group::of(value) {
            Some(Group::Newtype | Group::Opt(true)) => self.below(ui, walk::child_mut(value, 0)),
            Some(Group::Struct(fields) | Group::Variant(_, &VariantInfo { fields, .. })) => {
                for (index, field) in fields.list.iter().enumerate() {
                    self.field(ui, field.name(), field.docs(), walk::child_mut(value, index));
                }
            }
            Some(Group::Array(len)) => self.elements(ui, value, len, false),
            Some(Group::List(len) | Group::Map(len)) => self.elements(ui, value, len, true),
            Some(Group::Opt(false)) | None => {}
        }
    }

    fn elements(&mut self, ui: &mut Ui, value: &mut dyn Reflect, len: usize, is_list: bool) {
        let mut removed = None;
        for index in page(ui, len) {
            let key = walk::key(value, index).map_or_else(|| index.to_string(), path::spell_key);
            let Some(element) = value.child_mut(index) else { break };
            ui.push_id(index, |ui| {
                row(ui, &format!("[{key}]"), "", |ui, caption| {
                    if is_list {
                        let button = ui.small_button("x").on_hover_text("Remove this element");
                        button.widget_info(|| {
                            WidgetInfo::labeled(Role::Button, true, format!("Remove element {key}"))
                        });
                        removed = removed.or(self.note(&button, button.clicked()).then_some(index));
                    }
                    self.beside(ui, caption, element);
                });
                if has_rows_below(element) {
                    ui.indent("below", |ui| self.below(ui, element));
                }
            });
        }
        if let Some(index) = removed {
            value.remove_element(index);
        }
    }
}

fn has_rows_below(value: &dyn Reflect) -> bool {
    value.child(0).is_some_and(|first| {
        if is_transparent(value) { has_rows_below(first) } else { !is_short_vector(value) }
    })
}
