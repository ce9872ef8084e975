//! Numbers: a field that is dragged or typed into, a slider, and a colour picker.

use std::cell::Cell;

use egui::{DragValue, Id, Response, Role, Slider, SliderClamping, Ui, WidgetInfo};
use vixen_ecs::__dynamic::{Hint, Leaf, LeafMut, Number, NumberMut, NumberType, walk};
use vixen_ecs::Reflect;

use super::{FieldEditor, MIXED, Reaction};
use crate::egui_0_38::WidgetStep;

/// What has been done to a number's field.
pub(super) enum NumberInput {
    Typed(String),
    Moved(f64),
}

fn parse(text: &str) -> Option<Number> {
    let text = text.trim();
    let whole = text.parse().map(Number::Signed).or(text.parse().map(Number::Unsigned));
    // A number that is too large parses as an infinity.
    let is_meant =
        |number: &f64| number.is_finite() || number.is_infinite() && text.contains(['i', 'I']);
    whole.ok().or(text.parse().ok().filter(is_meant).map(Number::F64))
}

/// A field that shows `text`, which is exact where `value` is not for the widest integers.
pub(super) fn number_field(
    ui: &mut Ui,
    value: f64,
    text: &str,
    speed: f64,
) -> (Response, Option<NumberInput>) {
    // egui drops what has been typed if the value is not the one that it left.
    let id = ui.next_auto_id();
    let has_focus = ui.memory(|memory| memory.has_focus(id));
    let held = ui.data(|data| data.get_temp(id.with("held"))).filter(|_| has_focus);
    let before = held.unwrap_or(if value.is_finite() { value } else { 0.0 });
    let mut after = before;
    let typed = Cell::new(None);
    let widget = DragValue::new(&mut after)
        .speed(speed)
        .custom_formatter(
            |number, _| if number == before { text.to_owned() } else { number.to_string() },
        )
        .custom_parser(|input| {
            typed.set(Some(input.to_owned()));
            parse(input).map(Number::to_f64)
        });
    let response = ui.add(widget);
    ui.data_mut(|data| data.insert_temp(id.with("held"), after));
    // It parses once more when it has lost the focus, which is no news.
    let input = match typed.take() {
        Some(typed) if has_focus => Some(NumberInput::Typed(typed)),
        None if after != before => Some(NumberInput::Moved(after)),
        _ => None,
    };
    (response, input)
}

/// The numbers in `value`, which has nothing else.
pub(super) fn numbers_in(value: &dyn Reflect) -> impl Iterator<Item = (Number, NumberType)> {
    walk::children(value).filter_map(|child| match child.leaf() {
        Some(Leaf::Number(number, ty)) => Some((number, ty)),
        _ => None,
    })
}

/// A number that does not fit its place is left out.
pub(super) fn set_numbers(value: &mut dyn Reflect, numbers: impl IntoIterator<Item = f64>) {
    for (index, number) in numbers.into_iter().enumerate() {
        if let Some(LeafMut::Number(place)) =
            value.child_mut(index).and_then(|child| child.leaf_mut())
        {
            _ = place.set(Number::F64(number));
        }
    }
}

impl FieldEditor<'_> {
    /// The number that has been typed into `widget`, unless it is none.
    pub(super) fn typed_number(&mut self, widget: Id, text: &str) -> Option<Number> {
        let number = parse(text);
        if number.is_none() {
            let is_unfinished = text.trim().trim_start_matches(['-', '+', '.']).is_empty();
            let why = format!("`{text}` is not a number; write one such as 1.5 or -2");
            self.outcome = Some(Reaction::Refused {
                widget,
                why: if is_unfinished { String::new() } else { why },
            });
        }
        number
    }

    pub(super) fn number(
        &mut self,
        ui: &mut Ui,
        caption: Id,
        place: NumberMut<'_>,
        is_mixed: bool,
    ) {
        let old = place.get();
        let is_float = place.number_type().is_float();
        let text = old.to_string();
        let value: f64 = text.parse().unwrap_or(0.0);
        let rounded = |number: f64| Number::F64(if is_float { number } else { number.round() });
        let mut speed = if is_float { (value.abs() / 200.0).clamp(0.01, 1e6) } else { 0.2 };
        let mut slid = None;
        if let Some(Hint::Range(least, greatest)) = self.hint.filter(is_bounded) {
            let mut at = value;
            let slider = Slider::new(&mut at, least..=greatest).show_value(false);
            let slider =
                slider.clamping(SliderClamping::Edits).step_by(if is_float { 0.0 } else { 1.0 });
            let slider = ui.add(slider).labelled_by(caption);
            slid = (slider.changed() && !at.is_nan()).then_some((slider.id, rounded(at)));
            speed = (greatest - least).abs() / 200.0;
        }
        let (field, input) = number_field(ui, value, if is_mixed { MIXED } else { &text }, speed);
        let field = field.labelled_by(caption);
        self.offer_focus(&field);
        let new = match &input {
            Some(NumberInput::Typed(text)) => self.typed_number(field.id, text),
            Some(NumberInput::Moved(to)) => Some(rounded(self.within_range(*to))),
            None => None,
        };
        let Some((widget, new)) = new.map(|number| (field.id, number)).or(slid) else { return };
        let is_same =
            new.to_string() == text || is_float && new.to_f64().to_bits() == value.to_bits();
        if !place.set(new) {
            if let Some(NumberInput::Typed(text)) = input {
                let why = format!("`{text}` does not fit this field's type");
                self.outcome = Some(Reaction::Refused { widget, why });
            }
        } else if is_mixed || !is_same {
            self.note(WidgetStep::Of(widget));
        }
    }

    fn within_range(&self, number: f64) -> f64 {
        match self.hint {
            Some(Hint::Range(least, greatest)) => number.max(least).min(greatest),
            _ => number,
        }
    }

    /// Floats are linear, from 0 to 1. Integers are sRGB, from 0 to 255. A fourth is the opacity.
    pub(super) fn colour(&mut self, ui: &mut Ui, value: &mut dyn Reflect) {
        let (numbers, types): (Vec<_>, Vec<_>) =
            numbers_in(value).map(|(number, ty)| (number.to_f64(), ty)).unzip();
        let picker = ui.auto_id_with("popup");
        let (button, picked) = match (&numbers[..], types.iter().all(|ty| ty.is_float())) {
            (&[r, g, b], true) => pick([r, g, b].map(|channel| channel as f32), |colour| {
                ui.color_edit_button_rgb(colour)
            }),
            (&[r, g, b], false) => pick([r, g, b].map(|channel| channel as u8), |colour| {
                ui.color_edit_button_srgb(colour)
            }),
            (&[r, g, b, a], true) => pick([r, g, b, a].map(|channel| channel as f32), |colour| {
                ui.color_edit_button_rgba_unmultiplied(colour)
            }),
            (&[r, g, b, a], false) => pick([r, g, b, a].map(|channel| channel as u8), |colour| {
                ui.color_edit_button_srgba_unmultiplied(colour)
            }),
            _ => return,
        };
        button.widget_info(|| WidgetInfo::labeled(Role::ColorWell, true, "Pick a colour"));
        if button.changed() {
            // More digits than a screen can tell apart would only clutter the file.
            set_numbers(value, picked.into_iter().map(|channel| (channel * 1e4).round() / 1e4));
            self.note(WidgetStep::Of(picker));
        }
    }
}

fn is_bounded(hint: &Hint) -> bool {
    matches!(hint, Hint::Range(least, greatest) if (greatest - least).is_finite())
}

fn pick<T: Into<f64>, const N: usize>(
    mut colour: [T; N],
    show: impl FnOnce(&mut [T; N]) -> Response,
) -> (Response, Vec<f64>) {
    (show(&mut colour), colour.map(Into::into).into())
}
