//! Reading and writing an entity's values, where their types are known only at run time.

use std::borrow::Cow;
use std::mem::ManuallyDrop;

use super::{Attachment, ComponentType, Rows, Side, Sight, State, Storage, Values};
use crate::component::{AnyComponent, Key, Role, Stored};
use crate::entity::Entity;

impl Storage {
    pub(super) fn cell_of_attachment(
        &self,
        entity: Entity,
        attachment: Attachment,
    ) -> Option<(&Rows, usize, usize)> {
        if let Role::Isotope(_) = attachment.ty.role {
            let (rows, row) = self.isotope_set(attachment.ty)?.cell(entity, attachment.key)?;
            return Some((rows, 0, row));
        }
        if let Some(target) = attachment.target() {
            let set = self.relation_set(attachment.ty.id)?;
            return Some((set.rows(), 0, set.links().find(entity, target)?));
        }
        self.cell(entity, attachment.ty.id, attachment.ty.role.is_sparse(), Sight::All)
    }

    /// The cell, for one who is about to write it.
    fn cell_to_write(
        &self,
        entity: Entity,
        attachment: Attachment,
    ) -> Option<(&Rows, usize, usize)> {
        let ty = attachment.ty;
        if ty.is_keyed() {
            self.touch_keyed(ty.role);
        } else {
            self.touch(entity, ty.id, ty.role.is_sparse());
        }
        self.cell_of_attachment(entity, attachment)
    }

    pub fn has(&self, entity: Entity, attachment: Attachment) -> bool {
        self.cell_of_attachment(entity, attachment).is_some()
    }

    /// The component's own flag, or `None` if it is absent. What has a key has no flag.
    pub fn is_switched_on(&self, entity: Entity, attachment: Attachment) -> Option<bool> {
        self.has(entity, attachment).then(|| {
            attachment.ty.is_keyed()
                || self
                    .cell(entity, attachment.ty.id, attachment.ty.role.is_sparse(), Sight::Active)
                    .is_some()
        })
    }

    pub fn is_active(&self, entity: Entity, attachment: Attachment) -> bool {
        self.state(entity) == Some(State::Active)
            && self.is_switched_on(entity, attachment) == Some(true)
    }

    pub fn get_attachment(
        &self,
        entity: Entity,
        attachment: Attachment,
    ) -> Option<&dyn AnyComponent> {
        let (rows, column, row) = self.cell_of_attachment(entity, attachment)?;
        // SAFETY: as in `get`; the column is the one of `attachment.ty`.
        Some(unsafe { attachment.ty.erase(rows.column(column).bytes_at(row)).as_ref() })
    }

    /// For a value that is new, so that writing it need not count as a change.
    pub fn get_attachment_mut(
        &mut self,
        entity: Entity,
        attachment: Attachment,
    ) -> Option<&mut dyn AnyComponent> {
        let (rows, column, row) = self.cell_to_write(entity, attachment)?;
        // SAFETY: the cell holds a valid value of `attachment.ty`, and `&mut self` makes it ours.
        Some(unsafe { attachment.ty.erase(rows.column(column).bytes_at(row)).as_mut() })
    }

    /// Swaps the one value in `value` with the entity's. That counts as a write.
    pub fn exchange(&mut self, value: &mut Values, entity: Entity, key: Key) {
        self.exchange_unseen(value, 0, entity, key);
        self.note_write(entity, Attachment { ty: value.component_type(), key });
    }

    /// Has a value count as changed, if it is there and its type is tracked.
    #[inline]
    pub fn note_write(&mut self, entity: Entity, attachment: Attachment) {
        let tick = self.tick;
        if attachment.ty.tracked
            && let Some((rows, column, row)) = self.cell_to_write(entity, attachment)
        {
            // SAFETY: a tracked type's column has ticks, and `&mut self` makes the row ours.
            unsafe { rows.stamp_changed(column, row, tick) }
        }
    }

    /// Swaps one of `values` with the entity's, and leaves the ticks.
    pub fn exchange_unseen(&mut self, values: &mut Values, index: usize, entity: Entity, key: Key) {
        let ty = values.component_type();
        let (rows, column, row) =
            self.cell_to_write(entity, Attachment { ty, key }).expect("the component is present");
        // SAFETY: both places hold valid values of `ty`, in different allocations, and both are
        // borrowed mutably.
        unsafe {
            let stored = rows.column(column).bytes_at(row);
            std::ptr::swap_nonoverlapping(
                stored.as_ptr(),
                values.bytes_at(index).as_ptr(),
                ty.size(),
            );
        }
    }

    /// Puts each of `values` in the place of the entity and key that `owner` gives for its index.
    /// The zeroes that kept the places are not dropped.
    pub fn fill(&mut self, values: Cow<'_, Values>, owner: impl Fn(usize) -> (Entity, Key)) {
        // From here on the values are storage's, so a panic must leak the rest.
        let mut values = ManuallyDrop::new(if values.is_copy() {
            values
        } else {
            Cow::Owned(values.into_owned())
        });
        let ty = values.component_type();
        let mut index = 0;
        while index < values.len() {
            let (entity, key) = owner(index);
            let (rows, column, row) = self
                .cell_to_write(entity, Attachment { ty, key })
                .expect("the component is present");
            // A relation's rows are not told apart by their entities, so they form no runs.
            let later = if ty.relation().is_some() { &[] } else { &rows.entities()[row + 1..] };
            let later = later.iter().zip(index + 1..values.len());
            let run =
                1 + later.take_while(|&(&entity, index)| owner(index) == (entity, key)).count();
            // SAFETY: the `zip` keeps the run within the rows and the values. Both hold valid
            // values of `ty`, in different allocations, and the rows are borrowed mutably. The
            // values are `Copy`, or are owned and never used again.
            unsafe {
                let stored = rows.column(column).bytes_at(row);
                stored.copy_from_nonoverlapping(values.bytes_at(index), run * ty.size());
            }
            index += run;
        }
        if let Cow::Owned(values) = &mut *values {
            values.forget();
        }
        drop(ManuallyDrop::into_inner(values));
    }

    /// Moves the value of an isotope or of an edge out.
    pub fn take_keyed<T: Stored>(&mut self, entity: Entity, key: Key) -> Option<T> {
        match T::DESCRIPTOR.role {
            Role::Relation(_) => self.take_edge(entity, Entity::from_bits(key)),
            _ => self.take_isotope(entity, key),
        }
    }

    /// Appends everything that the entity holds, by name. Keys are in their order, and edges in
    /// theirs.
    pub fn attachments(&self, entity: Entity, attachments: &mut Vec<Attachment>) {
        let Some((table, _)) = self.find(entity) else { return };
        let start = attachments.len();
        attachments.extend(table.key().types.iter().map(|&ty| Attachment::from(ty)));
        let in_table = attachments.len();
        attachments.extend(self.sparse.held_by(entity).map(Attachment::from));
        attachments.extend(self.isotopes.held_by(entity));
        attachments.extend(self.relations.held_by(entity));
        if attachments.len() > in_table {
            attachments[start..].sort_by_key(|attachment| attachment.ty);
        }
    }

    /// What a live entity holds of a type that is not in the tables, in order.
    #[inline]
    pub fn held_of(
        &self,
        entity: Entity,
        ty: &'static ComponentType,
    ) -> impl Iterator<Item = Attachment> {
        let keys = self.isotopes.get(ty).into_iter().flat_map(move |set| set.keys_of(entity));
        let keys = self.sparse.holds(entity, ty.id).then_some(0).into_iter().chain(keys);
        let edges = self.relations.get(ty.id).map(|set| set.links().walk(entity, Side::Targets));
        let targets = edges.unwrap_or_default().map(|(target, _)| target.to_bits());
        keys.chain(targets).map(move |key| Attachment { ty, key })
    }
}
