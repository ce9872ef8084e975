//! Values that are typed as RON: foreign ones, and the new keys of a map.

use egui::{Response, Role, TextEdit, Ui, WidgetInfo};
use vixen_ecs::Reflect;

use crate::diagnostic::Limits;
use crate::file::literal::literal;
use crate::resolve::read_alone;
use crate::syntax;

/// A field that shows `shown`, and while it has the focus whatever was typed. It gives each change
/// to `accept`, and returns what that says.
pub(super) fn drafted(
    ui: &mut Ui,
    shown: &str,
    accept: impl FnOnce(&str) -> Result<(), String>,
) -> (Response, Option<Result<(), String>>) {
    let id = ui.scope_id().with("draft");
    let kept = ui.data(|data| data.get_temp::<(String, Option<String>)>(id));
    let (mut text, mut problem) = kept.unwrap_or_else(|| (shown.to_owned(), None));
    let colour = problem.as_ref().map(|_| ui.visuals().error_fg_color);
    let field = TextEdit::singleline(&mut text).text_color_opt(colour).desired_width(f32::INFINITY);
    let mut response = ui.add(field);
    if response.changed() {
        problem = accept(&text).err();
    }
    let verdict = response.changed().then(|| problem.clone().map_or(Ok(()), Err));
    if let Some(problem) = &problem {
        response = response.on_hover_text(problem);
    }
    if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, (text, problem)));
    } else {
        ui.data_mut(|data| data.remove::<(String, Option<String>)>(id));
    }
    (response, verdict)
}

/// A field for a key, and a button that adds a fresh value under it. Returns the button if it has.
pub(super) fn new_key(ui: &mut Ui, map: &mut dyn Reflect) -> Option<Response> {
    let id = ui.scope_id().with("new key");
    let mut text: String = ui.data(|data| data.get_temp(id)).unwrap_or_default();
    let field = ui.add(TextEdit::singleline(&mut text).hint_text("key").desired_width(80.0));
    field.widget_info(|| WidgetInfo::labeled(Role::TextInput, true, "New key"));

    let mut read = Ok(());
    let is_there = map.keyed()?.find(&mut |key| read = read_key(key, &text)).is_some();
    let problem = read.err().or(is_there.then(|| "the map has this key".to_owned()));
    let button = ui.add_enabled(problem.is_none(), egui::Button::new("Add entry").small());
    let button = button.on_disabled_hover_text(problem.unwrap_or_default());
    if button.clicked() {
        let (_, value) = map.keyed_mut()?.add(&mut |key| _ = read_key(key, &text))?;
        super::freshen(value);
        text.clear();
    }
    ui.data_mut(|data| data.insert_temp(id, text));
    if button.clicked() { Some(button) } else { None }
}

fn read_key(key: &mut dyn Reflect, typed: &str) -> Result<(), String> {
    let text = literal(typed, key.info(), Limits::DEFAULT)?;
    let (tree, _) = syntax::parse(&text, Limits::DEFAULT, None);
    read_alone(key, tree.root().ok_or("type a key")?)
}
