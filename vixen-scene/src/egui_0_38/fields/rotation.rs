//! A quaternion, as three angles in degrees.
//!
//! It turns about z, then x, then y. With y up, those are the roll, the pitch and the heading.

use egui::{Id, Ui};
use vixen_ecs::Reflect;

use super::numbers::{NumberInput, number_field, numbers_in, set_numbers};
use super::{FieldEditor, MIXED};
use crate::egui_0_38::WidgetStep;

/// x, y, z and w.
type Quaternion = [f64; 4];
/// About x, y and z.
type Angles = [f64; 3];

fn quaternion(angles: Angles) -> Quaternion {
    let [(sx, cx), (sy, cy), (sz, cz)] = angles.map(|angle| (angle.to_radians() / 2.0).sin_cos());
    let exact = [
        cy * sx * cz + sy * cx * sz,
        sy * cx * cz - cy * sx * sz,
        cy * cx * sz - sy * sx * cz,
        cy * cx * cz + sy * sx * sz,
    ];
    // The cosine of a right angle comes out as 6e-17, which nobody wants to read.
    exact.map(|number| if number.abs() < 1e-12 { 0.0 } else { number })
}

/// All zeroes, as an omitted rotation has, give no angles.
fn angles(quaternion: Quaternion) -> Angles {
    let length = quaternion.iter().map(|number| number * number).sum::<f64>().sqrt();
    if !length.is_normal() {
        return [0.0; 3];
    }
    let [x, y, z, w] = quaternion.map(|number| number / length);
    let sine = (2.0 * (w * x - y * z)).clamp(-1.0, 1.0);
    let radians = if sine.abs() > 1.0 - 1e-10 {
        // Looking straight up or down, the roll is only more heading.
        [sine.asin(), (2.0 * (w * y - x * z)).atan2(1.0 - 2.0 * (y * y + z * z)), 0.0]
    } else {
        let heading = (2.0 * (x * z + w * y)).atan2(1.0 - 2.0 * (x * x + y * y));
        [sine.asin(), heading, (2.0 * (x * y + w * z)).atan2(1.0 - 2.0 * (x * x + z * z))]
    };
    radians.map(|angle| (angle.to_degrees() * 100.0).round() / 100.0 + 0.0)
}

fn read(value: &dyn Reflect) -> Quaternion {
    let mut numbers = numbers_in(value).map(|(number, _)| number.to_f64());
    [(); 4].map(|()| numbers.next().unwrap_or(0.0))
}

impl FieldEditor<'_> {
    pub(super) fn rotation(&mut self, ui: &mut Ui, caption: Id, value: &mut dyn Reflect) {
        // Many angles give one rotation, so those that were last entered are kept.
        let id = ui.scope_id().with("angles");
        let is_mixed = self.differs(value);
        let entered = ui.data(|data| data.get_temp::<(Quaternion, Angles)>(id));
        let entered = entered.filter(|&(of, _)| of == read(value));
        let mut angles = entered.map_or_else(|| angles(read(value)), |(_, angles)| angles);
        for (axis, name) in ["x", "y", "z"].into_iter().enumerate() {
            let text = if is_mixed { MIXED.to_owned() } else { format!("{}°", angles[axis]) };
            let (field, input) = number_field(ui, angles[axis], &text, 1.0);
            let field = field.labelled_by(caption).on_hover_text(format!("Degrees about {name}"));
            self.offer_focus(&field);
            let new = match input {
                Some(NumberInput::Typed(text)) => self
                    .typed_number(field.id, &text.replace('°', ""))
                    .map(|number| number.to_f64()),
                Some(NumberInput::Moved(to)) => Some(to),
                None => None,
            };
            if let Some(new) = new.filter(|angle| angle.is_finite()) {
                angles[axis] = new;
                set_numbers(value, quaternion(angles));
                ui.data_mut(|data| data.insert_temp(id, (read(value), angles)));
                self.note(WidgetStep::Of(field.id));
            }
        }
    }
}
