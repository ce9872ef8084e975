//! The menus with a search field: Add Component, and choosing an entity or a file.

use std::collections::HashSet;
use std::ops::Range;

use egui::text_edit::TextEditState;
use egui::{
    Align, Button, Id, Key, Layout, Margin, Popup, PopupCloseBehavior, Response, RichText, Role,
    ScrollArea, TextEdit, Ui, WidgetInfo,
};
use vixen_ecs::__dynamic::{self as ecs, Attachment, KeyShape};
use vixen_ecs::{ComponentInfo, Entity, World};

use super::{label, title};
use crate::contents::Name;
use crate::editor::everyone;
use crate::file::named_files::text_naming;

const WIDTH: f32 = 240.0;
const HEIGHT: f32 = 320.0;

/// Shows `contents` under `button` while its menu is open. They get the text searched for, which
/// they may change, and whether Enter was pressed in it.
fn searchable<T>(
    button: &Response,
    contents: impl FnOnce(&mut Ui, &mut String, bool) -> Option<T>,
) -> Option<T> {
    let menu =
        Popup::menu(button).close_behavior(PopupCloseBehavior::CloseOnClickOutside).width(WIDTH);
    let shown = menu.show(|ui| {
        let id = button.id.with("search");
        let mut search: String =
            ui.data(|data| data.get_temp(id)).filter(|_| !button.clicked()).unwrap_or_default();
        let field = ui.add(
            TextEdit::singleline(&mut search)
                .id(search_field(button))
                .margin(Margin::symmetric(6, 3))
                .hint_text("Search")
                .desired_width(WIDTH),
        );
        field.widget_info(|| WidgetInfo::labeled(Role::TextInput, true, "Search"));
        let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        if ui.memory(|memory| memory.focused().is_none()) || button.clicked() {
            field.request_focus();
        }
        let chosen = contents(ui, &mut search, is_entered);
        ui.data_mut(|data| data.insert_temp(id, search));
        chosen.inspect(|_| ui.close())
    });
    shown?.inner
}

/// A field as wide as the panel, by which a list is searched.
pub(super) fn search_box(ui: &mut Ui, search: &mut String, name: &str, hint: &str) -> Response {
    let field = ui.add(TextEdit::singleline(search).hint_text(hint).desired_width(f32::INFINITY));
    field.widget_info(|| WidgetInfo::labeled(Role::TextInput, true, name));
    field
}

fn search_field(button: &Response) -> Id {
    button.id.with("search field")
}

/// What Enter chooses: the only match, or the one that has just this name.
pub(super) fn meant<T: Copy>(matches: &[T], search: &str, name: impl Fn(T) -> String) -> Option<T> {
    match matches {
        &[only] => Some(only),
        _ => {
            matches.iter().copied().find(|&choice| name(choice).eq_ignore_ascii_case(search.trim()))
        }
    }
}

pub(super) fn matches(name: &str, search: &str) -> bool {
    search.is_empty() || name.to_lowercase().contains(&search.to_lowercase())
}

/// What the menu offers of one type. `None` stands for the choice of a relation's target.
fn offers(
    world: &World,
    root: Entity,
    entity: Entity,
    info: &ComponentInfo,
    search: &str,
) -> Vec<Option<Attachment>> {
    let ty = info.component_type();
    let within = search.strip_prefix(info.name()).and_then(|rest| rest.strip_prefix('['));
    let is_free = |offer: &Attachment| ecs::attachment(world, entity, *offer).is_none();
    let keyed = |keys: Range<u64>| keys.map(move |key| Attachment { ty, key }).filter(is_free);
    let free: Vec<_> = match (ty.key_shape(), within) {
        (None, Some(rest)) if info.is_relation() => {
            let is_sought =
                |&target: &Entity| matches(&label(world, target), rest.trim_end_matches(']'));
            let targets = everyone(world, root).filter(is_sought);
            return targets
                .map(|target| Attachment::edge(ty, target))
                .filter(is_free)
                .map(Some)
                .collect();
        }
        (None, _) if info.is_relation() => {
            return if matches(info.name(), search) { vec![None] } else { Vec::new() };
        }
        (None, _) => vec![ty.into()],
        (Some(shape @ KeyShape::Named(_)), _) => keyed(0..shape.count()).collect(),
        // Integer keys are too many to list: offer the one that is typed, or else the lowest.
        (Some(shape), _) => match Name::of(search) {
            Name::Key(typed) if typed.ty == ty => Vec::from_iter(Some(typed).filter(is_free)),
            _ => {
                let zero = shape.parse("0").unwrap_or(0);
                keyed(zero..shape.count()).take(1).collect()
            }
        },
    };
    let is_sought = |offer: &Attachment| within.is_some() || matches(&title(world, *offer), search);
    free.into_iter().filter(is_sought).map(Some).collect()
}

/// The Add Component menu, which has what any of `selection` lacks. Choosing a relation there
/// lists its targets.
pub(super) fn add_component(
    ui: &mut Ui,
    world: &World,
    root: Entity,
    selection: &[Entity],
) -> Option<(&'static ComponentInfo, Attachment)> {
    let button = ui.add_sized([ui.available_width(), 24.0], Button::new("Add Component"));
    searchable(&button, |ui, search, is_entered| {
        let mut all = Vec::new();
        let mut seen = HashSet::new();
        for &entity in selection.iter().rev() {
            for info in world.addable(entity).into_iter().filter(|info| seen.insert(info.name())) {
                all.extend(
                    offers(world, root, entity, info, search.trim())
                        .into_iter()
                        .map(|offer| (info, offer)),
                );
            }
        }
        all.sort_by_key(|(info, _)| info.name());
        let name = |(info, offer): (&ComponentInfo, Option<_>)| {
            offer.map_or_else(|| format!("{}[..]", info.name()), |offer| title(world, offer))
        };
        let mut chosen = if is_entered { meant(&all, search, name) } else { None };
        let area = ScrollArea::vertical().max_height(HEIGHT).min_scrolled_height(HEIGHT);
        area.show_rows(ui, ui.spacing().interact_size.y, all.len(), |ui, visible| {
            for &(info, offer) in &all[visible] {
                if offer_row(ui, info, &name((info, offer))).clicked() {
                    chosen = Some((info, offer));
                }
            }
        });
        let (info, offer) = chosen?;
        if offer.is_none() {
            *search = format!("{}[", info.name());
            // The caret is then put at the end.
            ui.data_mut(|data| data.remove::<TextEditState>(search_field(&button)));
        }
        Some((info, offer?))
    })
}

fn offer_row(ui: &mut Ui, info: &ComponentInfo, name: &str) -> Response {
    let mark = if info.has_default() {
        RichText::new("default").strong()
    } else {
        RichText::new("zeroes").weak()
    };
    let row = ui.horizontal(|ui| {
        let button = with_docs(ui.button(name), info.type_info().docs());
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| ui.label(mark.small()));
        button
    });
    row.inner
}

/// A menu of `Entity::NONE` and the entities under `root` that `accepts` lets through.
pub(super) fn choose_entity(
    button: &Response,
    world: &World,
    root: Entity,
    accepts: impl Fn(Entity) -> bool,
) -> Option<Entity> {
    searchable(button, |ui, search, is_entered| {
        let search = search.trim();
        let sought = everyone(world, root).filter(|&entity| {
            accepts(entity) && (search.is_empty() || matches(&label(world, entity), search))
        });
        let choices: Vec<_> = [Entity::NONE].into_iter().chain(sought).collect();
        if is_entered && !search.is_empty() {
            return meant(&choices[1..], search, |choice| label(world, choice));
        }
        choose(ui, &choices, |choice| label(world, choice))
    })
}

/// A menu of the texts with which a field that has this `pattern` can name one of `files`.
pub(super) fn choose_file<'f>(
    button: &Response,
    files: &'f [String],
    pattern: &str,
) -> Option<&'f str> {
    searchable(button, |ui, search, is_entered| {
        let texts = files.iter().filter_map(|file| text_naming(file, pattern));
        let choices = Vec::from_iter(texts.filter(|text| matches(text, search.trim())));
        if choices.is_empty() {
            ui.weak(format!("The project has no such file at {pattern}"));
            return None;
        } else if is_entered {
            return meant(&choices, search, str::to_owned);
        }
        choose(ui, &choices, str::to_owned)
    })
}

/// A button for each of `choices`. Returns the one that is clicked.
fn choose<T: Copy>(ui: &mut Ui, choices: &[T], name: impl Fn(T) -> String) -> Option<T> {
    let mut chosen = None;
    let area = ScrollArea::vertical().max_height(HEIGHT).min_scrolled_height(HEIGHT);
    area.show_rows(ui, ui.spacing().interact_size.y, choices.len(), |ui, visible| {
        for &choice in &choices[visible] {
            let name = name(choice);
            if named(ui.button(&name), || format!("Choose {name}")).clicked() {
                chosen = Some(choice);
            }
        }
    });
    chosen
}

/// Gives a button the name that a screen reader says, where its text alone would not tell.
pub(super) fn named(button: Response, name: impl Fn() -> String) -> Response {
    button.widget_info(|| WidgetInfo::labeled(Role::Button, button.enabled(), name()));
    button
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
