//! The tree of entities. It lays out only the rows that are in view.

use std::collections::HashSet;

use egui::collapsing_header::paint_default_icon;
use egui::{
    Button, Checkbox, Response, RichText, Role, ScrollArea, Sense, StrokeKind, Ui, Vec2, WidgetInfo,
};
use vixen_ecs::{Entity, World};

use super::actions::Action;
use super::component::shown_of;
use super::menus::{matches, search_box};
use super::notice::colour_of;
use super::{Inspector, WidgetStep, label};
use crate::contents::file_name;
use crate::editor::{Position, WorldEdit, everyone, tops};

pub(super) const INDENT: f32 = 14.0;
/// Deeper rows are indented no further, so that they stay in view.
const DEEPEST_INDENT: usize = 12;
/// The share of a row's height, at its top and at its bottom, where a drop reorders.
const EDGE: f32 = 0.25;

/// What dragging a row carries.
struct Dragged(Entity);

/// What has been done to a row.
enum Gesture {
    Click(Entity),
    Enable(Entity, bool),
    Drop(Entity, Position),
    Choice(Action),
}

impl Inspector {
    /// Shows a search field, and the entities, each with a box that enables it. Dragging one onto
    /// another gives it that parent, and dragging it between two puts it there.
    pub fn show_tree(&mut self, ui: &mut Ui, world: &mut World) {
        self.begin(ui, world);
        self.show_search(ui, world);

        let reveals = std::mem::take(&mut self.reveals_selected);
        let shown = self.shown();
        if reveals {
            let ancestors = std::iter::successors(world.parent(shown), |&at| world.parent(at));
            ancestors.for_each(|ancestor| _ = self.collapsed.remove(&ancestor));
        }
        let rows = self.rows(world);
        let height = ui.spacing().interact_size.y;
        let pitch = height + ui.spacing().item_spacing.y;
        let mut area = ScrollArea::vertical().id_salt("vixen tree").auto_shrink(false);
        let offset_id = ui.scope_id().with("offset");
        if let Some(row) = rows.iter().position(|&(entity, _)| reveals && entity == shown) {
            let top = row as f32 * pitch;
            let offset = ui.data(|data| data.get_temp(offset_id));
            let room = ui.available_height();
            if !offset
                .is_some_and(|scrolled: f32| (scrolled..scrolled + room - height).contains(&top))
            {
                area = area.vertical_scroll_offset((top - room / 2.0).max(0.0));
            }
        }
        let (is_selected, mut gesture): (HashSet<_>, _) =
            (self.selection.iter().copied().collect(), None);
        // One more row is the room in which a drop goes to the end of the tree.
        let shown = area.show_rows(ui, height, rows.len() + 1, |ui, visible| {
            for &(entity, depth) in rows.iter().take(visible.end).skip(visible.start) {
                let row =
                    |ui: &mut Ui| self.row(ui, world, entity, depth, is_selected.contains(&entity));
                gesture =
                    ui.push_id(entity, |ui| ui.horizontal(row).inner).inner.or(gesture.take());
            }
        });
        let end =
            shown.inner_rect.top() + rows.len() as f32 * pitch - shown.state.clamped_offset().y;
        let below = ui.interact(shown.inner_rect.with_min_y(end), offset_id, Sense::CLICK);
        if below.secondary_clicked() {
            self.select(Entity::NONE);
        }
        let gesture = gesture.or(self.menu_of(&below, world).map(Gesture::Choice));
        let dropped = below.dnd_release_payload::<Dragged>();
        let gesture = gesture.or(dropped
            .map(|dragged| Gesture::Drop(dragged.0, Position::last_under(self.session.root))));
        ui.data_mut(|data| data.insert_temp(offset_id, shown.state.clamped_offset().y));
        match gesture {
            Some(Gesture::Click(entity)) => self.click(ui, &rows, entity),
            Some(Gesture::Enable(entity, on)) => {
                let all = if is_selected.contains(&entity) {
                    self.selection.clone()
                } else {
                    vec![entity]
                };
                let edits = all.into_iter().map(|entity| WorldEdit::EnableEntity(entity, on));
                self.apply(world, WorldEdit::Several(edits.collect()), WidgetStep::New);
            }
            Some(Gesture::Drop(entity, position)) => {
                let tops = if is_selected.contains(&entity) {
                    self.selected_tops(world)
                } else {
                    vec![entity]
                };
                self.move_to(world, &tops, position);
            }
            Some(Gesture::Choice(action)) => self.act(ui.ctx(), world, action),
            None => {}
        }
    }

    /// The search field, and the buttons that fold the whole tree.
    fn show_search(&mut self, ui: &mut Ui, world: &mut World) {
        search_box(ui, &mut self.search, "Find entities", "Find by id or component");
        ui.horizontal(|ui| {
            if ui.small_button("Collapse all").clicked() {
                self.act(ui.ctx(), world, Action::CollapseAll);
            }
            if ui.small_button("Expand all").clicked() {
                self.act(ui.ctx(), world, Action::ExpandAll);
            }
        });
    }

    /// With Ctrl it adds or takes out one row, and with Shift it selects all up to this.
    fn click(&mut self, ui: &Ui, rows: &[(Entity, usize)], entity: Entity) {
        let modifiers = ui.input(|input| input.modifiers);
        let find = |wanted| rows.iter().position(|&(entity, _)| entity == wanted);
        match self.selection.first().and_then(|&first| find(first)).zip(find(entity)) {
            _ if modifiers.command => self.toggle_selected(entity),
            Some((from, to)) if modifiers.shift => {
                let mut range =
                    Vec::from_iter(rows[from.min(to)..=from.max(to)].iter().map(|row| row.0));
                if to < from {
                    range.reverse();
                }
                self.select_all(range);
            }
            _ => self.select(entity),
        }
    }

    fn is_sought(world: &World, entity: Entity, search: &str) -> bool {
        let is_named = |name: &str| name.eq_ignore_ascii_case(search);
        matches(&label(world, entity), search)
            || shown_of(world, entity).iter().any(|held| file_name(held.ty).is_some_and(is_named))
    }

    /// The entities that no collapsed one hides, with their depths, or else those that are sought.
    pub(super) fn rows(&self, world: &World) -> Vec<(Entity, usize)> {
        if !self.search.trim().is_empty() {
            let is_sought = |&entity: &Entity| Self::is_sought(world, entity, self.search.trim());
            return everyone(world, self.session.root)
                .filter(is_sought)
                .map(|entity| (entity, 0))
                .collect();
        }
        let mut rows = Vec::new();
        let mut open = Vec::new();
        for top in tops(world, self.session.root) {
            let mut next = Some(top);
            while let Some(entity) = next {
                rows.push((entity, open.len()));
                if world.children(entity).next().is_some() && !self.collapsed.contains(&entity) {
                    open.push(world.children(entity));
                }
                next = None;
                while next.is_none()
                    && let Some(siblings) = open.last_mut()
                {
                    next = siblings.next();
                    if next.is_none() {
                        open.pop();
                    }
                }
            }
        }
        rows
    }

    fn row(
        &mut self,
        ui: &mut Ui,
        world: &World,
        entity: Entity,
        depth: usize,
        is_selected: bool,
    ) -> Option<Gesture> {
        let name = label(world, entity);
        ui.spacing_mut().item_spacing.x = 2.0;
        ui.add_space(depth.min(DEEPEST_INDENT) as f32 * INDENT);
        if world.children(entity).next().is_some() && self.search.trim().is_empty() {
            let (_, arrow) = ui.allocate_exact_size(Vec2::splat(INDENT), Sense::click());
            arrow.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("Fold {name}")));
            if arrow.clicked() && !self.collapsed.remove(&entity) {
                self.collapsed.insert(entity);
            }
            paint_default_icon(
                ui,
                if self.collapsed.contains(&entity) { 0.0 } else { 1.0 },
                &arrow,
            );
        } else {
            ui.add_space(INDENT + ui.spacing().item_spacing.x);
        }
        let switched = enable_box(ui, world.is_enabled(entity), &name);
        let mut text = RichText::new(name);
        if let Some(&severity) = self.findings.severities.get(&entity).filter(|_| !is_selected) {
            text = text.color(colour_of(ui, severity));
        } else if !world.is_entity_active(entity) {
            text = text.weak();
        } else if !is_selected
            && self
                .session
                .level
                .as_ref()
                .is_some_and(|level| level.instance_of(world, entity).is_some())
        {
            text = text.color(ui.visuals().hyperlink_color);
        }
        let row =
            ui.add(Button::selectable(is_selected, text).truncate().sense(Sense::click_and_drag()));
        row.dnd_set_drag_payload(Dragged(entity));
        let clicked = if row.clicked() { Some(Gesture::Click(entity)) } else { None };
        let switched = switched.map(|on| Gesture::Enable(entity, on));
        if row.secondary_clicked() {
            self.select_for_menu(entity);
        }
        let chosen = self.menu_of(&row, world).map(Gesture::Choice);
        self.drop_on(ui, world, &row, entity).or(switched).or(clicked).or(chosen)
    }

    /// Shows where a dragged row would go, and gives that once it is let go.
    fn drop_on(&self, ui: &Ui, world: &World, row: &Response, entity: Entity) -> Option<Gesture> {
        let gap = ui.spacing().item_spacing.y / 2.0;
        let whole = row.rect.expand2(Vec2::new(0.0, gap)).with_max_x(ui.max_rect().right());
        let target = ui.interact(whole, row.id.with("drop"), Sense::hover());
        let dragged =
            target.dnd_hover_payload::<Dragged>().filter(|dragged| dragged.0 != entity)?.0;
        let height = (ui.ctx().pointer_interact_pos()?.y - whole.top()) / whole.height();
        let painter = ui.painter();
        let stroke = ui.visuals().selection.stroke;
        let first_child =
            world.children(entity).next().filter(|_| !self.collapsed.contains(&entity));
        let position = if height < EDGE {
            painter.hline(whole.x_range(), whole.top(), stroke);
            Position { before: entity, ..Position::of(world, entity) }
        } else if height > 1.0 - EDGE {
            painter.hline(whole.x_range(), whole.bottom(), stroke);
            first_child.map_or_else(
                || Position::of(world, entity),
                |before| Position { parent: entity, before },
            )
        } else {
            painter.rect_stroke(row.rect, 2.0, stroke, StrokeKind::Outside);
            Position::last_under(entity)
        };
        target.dnd_release_payload::<Dragged>().map(|_| Gesture::Drop(dragged, position))
    }
}

/// A box with no text beside it. Returns the new state when it is clicked.
pub(super) fn enable_box(ui: &mut Ui, mut is_on: bool, name: &str) -> Option<bool> {
    let response = ui.add(Checkbox::without_text(&mut is_on));
    response.widget_info(|| {
        WidgetInfo::selected(Role::CheckBox, true, is_on, format!("Enable {name}"))
    });
    if response.changed() { Some(is_on) } else { None }
}
