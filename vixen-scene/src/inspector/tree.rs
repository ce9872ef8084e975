//! The tree of entities. It lays out only the rows that are in view.

use egui::collapsing_header::paint_default_icon;
use egui::{Button, Checkbox, RichText, Role, ScrollArea, Sense, Ui, Vec2, WidgetInfo};
use vixen_ecs::{Entity, World};

use super::edit::{Edit, Position};
use super::{Inspector, label, tops};

const INDENT: f32 = 14.0;
/// Deeper rows are indented no further, so that they stay in view.
const DEEPEST_INDENT: usize = 12;

/// What dragging a row carries.
struct Dragged(Entity);

impl Inspector {
    /// Shows the entities, each with a box that enables it. Dragging one onto another gives it
    /// that parent.
    pub fn show_tree(&mut self, ui: &mut Ui, world: &mut World) {
        let reveals = std::mem::take(&mut self.reveals_selected);
        if reveals {
            let ancestors =
                std::iter::successors(world.parent(self.selected), |&at| world.parent(at));
            ancestors.for_each(|ancestor| _ = self.collapsed.remove(&ancestor));
        }
        let rows = self.rows(world);
        let height = ui.spacing().interact_size.y;
        let mut area = ScrollArea::vertical().id_salt("vixen tree").auto_shrink(false);
        if let Some(row) = rows.iter().position(|&(entity, _)| reveals && entity == self.selected) {
            let top = row as f32 * (height + ui.spacing().item_spacing.y);
            area = area.vertical_scroll_offset((top - ui.available_height() / 2.0).max(0.0));
        }
        let mut edit = None;
        area.show_rows(ui, height, rows.len(), |ui, visible| {
            for &(entity, depth) in &rows[visible] {
                ui.push_id(entity, |ui| {
                    ui.horizontal(|ui| self.row(ui, world, entity, depth, &mut edit))
                });
            }
        });
        if let Some(edit) = edit {
            self.apply(world, edit);
        }
    }

    /// The entities that no collapsed one hides, with their depths.
    fn rows(&self, world: &World) -> Vec<(Entity, usize)> {
        let (mut rows, mut open) = (Vec::new(), Vec::new());
        for top in tops(world, self.root) {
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
                    open.pop_if(|_| next.is_none());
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
        edit: &mut Option<Edit>,
    ) {
        let name = label(world, entity);
        ui.spacing_mut().item_spacing.x = 2.0;
        ui.add_space(depth.min(DEEPEST_INDENT) as f32 * INDENT);
        if world.children(entity).next().is_some() {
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
        if let Some(on) = enable_box(ui, world.is_enabled(entity), &name) {
            *edit = Some(Edit::EnableEntity(entity, on));
        }
        let text = if world.is_entity_active(entity) {
            RichText::new(name)
        } else {
            RichText::new(name).weak()
        };
        let row = ui.add(
            Button::selectable(entity == self.selected, text)
                .truncate()
                .sense(Sense::click_and_drag()),
        );
        if row.clicked() {
            self.selected = entity;
        }
        row.dnd_set_drag_payload(Dragged(entity));
        if row.dnd_hover_payload::<Dragged>().is_some() {
            ui.painter().hline(
                row.rect.x_range(),
                row.rect.bottom(),
                ui.visuals().selection.stroke,
            );
        }
        if let Some(dragged) =
            row.dnd_release_payload::<Dragged>().filter(|dragged| dragged.0 != entity)
        {
            *edit = Some(Edit::Move(dragged.0, Position { parent: entity, before: Entity::NONE }));
        }
    }
}

/// A box with no text beside it. Returns the new state when it is clicked.
pub(super) fn enable_box(ui: &mut Ui, mut is_on: bool, name: &str) -> Option<bool> {
    let response = ui.add(Checkbox::without_text(&mut is_on));
    response.widget_info(|| {
        WidgetInfo::selected(Role::CheckBox, true, is_on, format!("Enable {name}"))
    });
    response.changed().then_some(is_on)
}
