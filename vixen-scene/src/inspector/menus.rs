//! The menus with a search field: Add Component, and choosing an entity.

use egui::{
    Align, Button, Layout, Popup, PopupCloseBehavior, Response, RichText, Role, ScrollArea,
    TextEdit, Ui, WidgetInfo,
};
use vixen_ecs::{ComponentInfo, Entity, World, registry};

use super::{label, tops};

const WIDTH: f32 = 240.0;
const HEIGHT: f32 = 320.0;

/// Shows `contents` under `button` while its menu is open. They get the text searched for.
fn searchable<T>(
    button: &Response,
    contents: impl FnOnce(&mut Ui, &str) -> Option<T>,
) -> Option<T> {
    let menu =
        Popup::menu(button).close_behavior(PopupCloseBehavior::CloseOnClickOutside).width(WIDTH);
    let shown = menu.show(|ui| {
        let id = button.id.with("search");
        let mut search: String =
            ui.data(|data| data.get_temp(id)).filter(|_| !button.clicked()).unwrap_or_default();
        let field =
            ui.add(TextEdit::singleline(&mut search).hint_text("Search").desired_width(WIDTH));
        field.widget_info(|| WidgetInfo::labeled(Role::TextInput, true, "Search"));
        if ui.memory(|memory| memory.focused().is_none()) || button.clicked() {
            field.request_focus();
        }
        let chosen = contents(ui, search.trim());
        ui.data_mut(|data| data.insert_temp(id, search));
        chosen.inspect(|_| ui.close())
    });
    shown?.inner
}

fn matches(name: &str, search: &str) -> bool {
    search.is_empty() || name.to_lowercase().contains(&search.to_lowercase())
}

/// The names under which the entity can be given this component.
fn free_names(info: &ComponentInfo, held: &[String], search: &str) -> Vec<String> {
    let keyed = |key: &str| format!("{}[{key}]", info.name());
    let is_free = |name: &String| !held.contains(name);
    match &info.key_names()[..] {
        [] if !info.is_isotope() => vec![info.name().to_owned()],
        // Integer keys are too many to list: offer the one that is typed, or else the lowest.
        [] => match registry()
            .attachment(search)
            .ok()
            .filter(|(typed, _)| typed.name() == info.name())
        {
            Some((_, attachment)) => {
                Vec::from_iter(Some(attachment.spell(info.name())).filter(is_free))
            }
            None => (0_u64..).map(|key| keyed(&key.to_string())).filter(is_free).take(1).collect(),
        },
        keys => keys.iter().map(|key| keyed(key)).filter(is_free).collect(),
    }
}

/// The Add Component menu. Returns the name that was chosen.
pub(super) fn add_component(ui: &mut Ui, world: &World, entity: Entity) -> Option<String> {
    let button = ui.add_sized([ui.available_width(), 24.0], Button::new("Add Component"));
    searchable(&button, |ui, search| {
        let (held, mut chosen) = (world.component_names(entity), None);
        let is_sought = |info: &ComponentInfo, name: &str| {
            matches(name, search) || search.starts_with(&format!("{}[", info.name()))
        };
        ScrollArea::vertical().max_height(HEIGHT).min_scrolled_height(HEIGHT).show(ui, |ui| {
            for info in world.addable(entity) {
                for name in
                    free_names(info, &held, search).into_iter().filter(|name| is_sought(info, name))
                {
                    ui.horizontal(|ui| {
                        if with_docs(ui.button(&name), info.type_info().docs()).clicked() {
                            chosen = Some(name);
                        }
                        let mark = if info.has_default() {
                            RichText::new("default").strong()
                        } else {
                            RichText::new("zeroes").weak()
                        };
                        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                            ui.label(mark.small())
                        });
                    });
                }
            }
        });
        chosen
    })
}

/// A menu of `Entity::NONE` and the entities under `root` that `accepts` lets through.
pub(super) fn choose_entity(
    button: &Response,
    world: &World,
    root: Entity,
    accepts: impl Fn(Entity) -> bool,
) -> Option<Entity> {
    searchable(button, |ui, search| {
        let all = tops(world, root)
            .into_iter()
            .flat_map(|top| [top].into_iter().chain(world.descendants(top)));
        let sought = all.filter(|&entity| {
            accepts(entity) && (search.is_empty() || matches(&label(world, entity), search))
        });
        let (choices, mut chosen): (Vec<_>, _) =
            ([Entity::NONE].into_iter().chain(sought).collect(), None);
        let area = ScrollArea::vertical().max_height(HEIGHT).min_scrolled_height(HEIGHT);
        area.show_rows(ui, ui.spacing().interact_size.y, choices.len(), |ui, visible| {
            for &entity in &choices[visible] {
                let choice = ui.button(label(world, entity));
                choice.widget_info(|| {
                    WidgetInfo::labeled(
                        Role::Button,
                        true,
                        format!("Choose {}", label(world, entity)),
                    )
                });
                chosen = chosen.or(choice.clicked().then_some(entity));
            }
        });
        chosen
    })
}

pub(super) fn with_docs(response: Response, docs: &str) -> Response {
    if docs.is_empty() {
        response
    } else {
        response.on_hover_text(
            docs.split("\n\n")
                .map(|paragraph| paragraph.replace('\n', " "))
                .collect::<Vec<_>>()
                .join("\n"),
        )
    }
}
