//! A widget for every reflected type.

use egui::{
    Align, ComboBox, DragValue, Id, Label, Layout, Response, Role, TextEdit, Ui, WidgetInfo, vec2,
};
use vixen_ecs::__private::{Fields, Leaf, LeafMut, Number, NumberMut, Shape, Style, walk};
use vixen_ecs::{Entity, Reflect, World};

use super::label;
use super::menus::{choose_entity, with_docs};

const CAPTION_WIDTH: f32 = 140.0;
/// How many elements of a list or an array are shown at once.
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

pub(super) struct FieldEditor<'w> {
    pub(super) world: &'w World,
    pub(super) root: Entity,
    /// The widget that has changed the value, if one has.
    pub(super) changed_by: Option<Id>,
}

/// Whether it is shown as what it holds, as an `Opt` and a tuple struct of one field are.
fn is_transparent(value: &dyn Reflect) -> bool {
    matches!(
        value.info().shape,
        Shape::Opt(_) | Shape::Struct(Fields { style: Style::Newtype, .. })
    )
}

/// Whether it is a few numbers that fit side by side.
fn is_short_vector(value: &dyn Reflect) -> bool {
    let has_no_names = matches!(
        value.info().shape,
        Shape::Array(..) | Shape::Struct(Fields { style: Style::Vector, .. })
    );
    has_no_names
        && value.child(4).is_none()
        && walk::children(value).all(|child| matches!(child.leaf(), Some(Leaf::Number(_))))
}

impl FieldEditor<'_> {
    pub(super) fn component(&mut self, ui: &mut Ui, value: &mut dyn Reflect) {
        match value.info().shape {
            Shape::Struct(fields) if fields.style != Style::Newtype => self.below(ui, value),
            _ => self.field(ui, "value", "", value),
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
        let (info, form) = (value.info(), value.form());
        let number =
            if let Some(Leaf::Number(number)) = value.leaf() { Some(number) } else { None };
        match (value.leaf_mut(), number, info.shape) {
            (Some(LeafMut::Number(place)), Some(number), _) => {
                self.number(ui, caption, place, number)
            }
            (Some(LeafMut::Bool(flag)), ..) => {
                let response = ui.add(egui::Checkbox::without_text(flag)).labelled_by(caption);
                self.note(&response, response.changed());
            }
            (Some(LeafMut::Text(text)), ..) => {
                let field = if text.contains('\n') {
                    TextEdit::multiline(text.as_mut_string())
                } else {
                    TextEdit::singleline(text.as_mut_string())
                };
                let response = ui.add(field.desired_width(f32::INFINITY)).labelled_by(caption);
                self.note(&response, response.changed());
            }
            (Some(LeafMut::Char(character)), ..) => {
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
            (Some(LeafMut::Entity(entity)), _, Shape::Entity(kind)) => {
                let button = ui.button(label(self.world, *entity)).labelled_by(caption);
                let accepts =
                    |other| kind.is_none_or(|kind| self.world.kind_name(other) == Some(kind.name));
                let chosen =
                    choose_entity(&button, self.world, self.root, accepts).unwrap_or(*entity);
                self.note(&button, std::mem::replace(entity, chosen) != chosen);
            }
            (.., Shape::Enum(variants)) => {
                let mut chosen = form;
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
            (.., Shape::Opt(_)) => {
                let mut is_some = form == 1;
                let response = ui
                    .checkbox(&mut is_some, if form == 1 { "" } else { "None" })
                    .labelled_by(caption);
                self.note(&response, response.changed());
                value.set_form(is_some.into());
            }
            (.., Shape::List(_)) => {
                ui.weak(format!("{form} in all"));
                let response = ui.small_button("Add element");
                if self.note(&response, response.clicked()) {
                    value.set_form(form + 1);
                }
            }
            _ => {}
        }
        if is_transparent(value) || is_short_vector(value) {
            for index in 0.. {
                let Some(child) = value.child_mut(index) else { break };
                self.beside(ui, caption, child);
            }
        }
    }

    fn number(&mut self, ui: &mut Ui, caption: Id, place: NumberMut<'_>, number: Number) {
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
        let new = typed.get().filter(|_| !is_float).unwrap_or(Number::F64(if is_float {
            edited
        } else {
            edited.round()
        }));
        let is_new = match typed.get() {
            Some(typed) if !is_float => typed.to_string() != text,
            _ => response.changed() && new.to_f64().to_bits() != shown.to_bits(),
        };
        self.note(&response, is_new && place.set(new));
    }

    /// The rows of a value's children.
    fn below(&mut self, ui: &mut Ui, value: &mut dyn Reflect) {
        if is_transparent(value) {
            return value.child_mut(0).into_iter().for_each(|inner| self.below(ui, inner));
        }
        let Some(fields) = value.info().shape.fields(value.form()) else {
            return self.elements(ui, value);
        };
        for (index, field) in fields.list.iter().enumerate() {
            if let Some(child) = value.child_mut(index) {
                self.field(ui, field.name(), field.docs(), child);
            }
        }
    }

    fn elements(&mut self, ui: &mut Ui, value: &mut dyn Reflect) {
        let (len, is_list) = match value.info().shape {
            Shape::Array(_, len) => (len, false),
            _ => (value.form(), true),
        };
        let (page, mut removed) = (ui.scope_id().with("page"), None);
        let mut first = ui
            .data(|data| data.get_temp(page))
            .filter(|&first| first < len && len > PAGE)
            .unwrap_or(0);
        if len > PAGE {
            row(ui, "show from", "", |ui, caption| {
                _ = ui.add(DragValue::new(&mut first).range(0..=len - 1)).labelled_by(caption)
            });
            ui.data_mut(|data| data.insert_temp(page, first));
        }
        for index in first..len.min(first + PAGE) {
            let Some(element) = value.child_mut(index) else { break };
            ui.push_id(index, |ui| {
                row(ui, &format!("[{index}]"), "", |ui, caption| {
                    if is_list {
                        let button = ui.small_button("x").on_hover_text("Remove this element");
                        button.widget_info(|| {
                            WidgetInfo::labeled(
                                Role::Button,
                                true,
                                format!("Remove element {index}"),
                            )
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
        removed.inspect(|&index| value.remove_element(index));
    }
}

fn has_rows_below(value: &dyn Reflect) -> bool {
    value.child(0).is_some_and(|first| {
        if is_transparent(value) { has_rows_below(first) } else { !is_short_vector(value) }
    })
}
