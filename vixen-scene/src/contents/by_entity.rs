//! The columns, seen one entity at a time, as text has them.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::ops::Range;

use vixen_ecs::__dynamic::walk::Notation;
use vixen_ecs::__dynamic::{Attachment, BatchColumn, ComponentType, Key, Owner};
use vixen_ecs::{Entity, Reflect};

use super::{Contents, Name, Order, Printer, file_name, id_of_target, reflected, row_of};
use crate::document::{Comments, Frame, Keys, Writer, entry};

/// A component that an entity holds, with all its keys if it is an isotope or a relation.
#[derive(Clone)]
pub(crate) struct Held<'a, V = HeldValue<'a>> {
    pub(crate) name: &'a str,
    pub(crate) is_disabled: bool,
    pub(crate) value: V,
}

#[derive(Clone)]
pub(crate) enum HeldValue<'a> {
    Rows(&'a BatchColumn, Range<usize>),
    Unknown(&'a str),
}

impl<'a> Held<'a> {
    /// Its name, without a key.
    pub(crate) fn whole(&self) -> Name {
        self.ty().map_or_else(|| Name::Unknown(self.name.to_owned()), Name::Component)
    }

    pub(crate) fn ty(&self) -> Option<&'static ComponentType> {
        if let HeldValue::Rows(column, _) = self.value { Some(column.ty()) } else { None }
    }

    /// In the order of their keys, or of their edges.
    pub(crate) fn values(&self) -> impl Iterator<Item = (Key, &'a dyn Reflect)> + use<'a> {
        let rows = match self.value.clone() {
            HeldValue::Rows(column, rows) => {
                Some(rows.map(move |row| (column.owners[row].key, reflected(column, row))))
            }
            HeldValue::Unknown(_) => None,
        };
        rows.into_iter().flatten()
    }

    /// The value of a component that has no keys.
    pub(crate) fn only_value(&self) -> Option<&'a dyn Reflect> {
        Some(self.values().next().filter(|_| !self.is_keyed())?.1)
    }

    pub(crate) fn is_keyed(&self) -> bool {
        self.ty().is_some_and(ComponentType::is_keyed)
    }

    /// The text is cut if it is longer than the printer's room.
    pub(crate) fn spell(&self, printer: Printer<'_>) -> String {
        let mut text = String::new();
        self.print(&mut text, printer);
        text
    }

    /// `Name: value`.
    pub(crate) fn entry(&self, printer: Printer<'_>) -> String {
        entry(self.name, &self.spell(printer))
    }

    pub(crate) fn print(&self, out: &mut String, printer: Printer<'_>) -> Option<()> {
        match &self.value {
            HeldValue::Unknown(text) => out.push_str(text),
            HeldValue::Rows(column, rows) if self.is_keyed() => {
                let name = |key| Name::of_value(Attachment { ty: column.ty(), key }, printer.ids);
                let keys: Vec<_> =
                    self.values().filter_map(|(key, _)| name(key).map_key()).collect();
                Notation::Curly.print(out, keys.iter().map(String::as_str), |out, index| {
                    printer.print(out, reflected(column, rows.start + index))
                })?;
            }
            HeldValue::Rows(column, rows) => printer.print(out, reflected(column, rows.start))?,
        }
        Some(())
    }
}

/// Components, grouped by entity and sorted by name.
pub(crate) struct Holdings<'a, V> {
    all: Vec<Held<'a, V>>,
    /// Where each entity's components start, and where the last one's end.
    starts: Vec<usize>,
}

impl<'a, V> Holdings<'a, V> {
    pub(crate) fn new(entity_count: usize, mut held: Vec<(u32, Held<'a, V>)>) -> Self {
        // The sort is stable, and each column is already a sorted run.
        held.sort_by_key(|&(entity, _)| entity);
        let mut starts = vec![0; entity_count + 1];
        held.iter().for_each(|&(entity, _)| starts[entity as usize + 1] += 1);
        (0..entity_count).for_each(|entity| starts[entity + 1] += starts[entity]);
        let mut all: Vec<_> = held.into_iter().map(|(_, held)| held).collect();
        starts.windows(2).for_each(|range| all[range[0]..range[1]].sort_by_key(|held| held.name));
        Self { all, starts }
    }

    pub(crate) fn of(&self, entity: usize) -> &[Held<'a, V>] {
        &self.all[self.starts[entity]..self.starts[entity + 1]]
    }

    pub(crate) fn disabled(&self, entity: usize) -> Vec<&'a str> {
        self.of(entity).iter().filter(|held| held.is_disabled).map(|held| held.name).collect()
    }
}

pub(crate) struct ByEntity<'a> {
    pub(crate) contents: &'a Contents,
    pub(crate) kinds: Vec<Option<&'static ComponentType>>,
    // Each of these is made when it is first needed.
    holdings: OnceCell<Holdings<'a, HeldValue<'a>>>,
    edge_rows: OnceCell<HashMap<(usize, Attachment), usize>>,
    edges_by_id: OnceCell<HashMap<(usize, &'static ComponentType, &'a str), Key>>,
    entities_by_id: OnceCell<HashMap<&'a str, usize>>,
}

impl<'a> ByEntity<'a> {
    pub(crate) fn new(contents: &'a Contents) -> Self {
        Self {
            contents,
            kinds: contents.kinds(),
            holdings: OnceCell::new(),
            edge_rows: OnceCell::new(),
            edges_by_id: OnceCell::new(),
            entities_by_id: OnceCell::new(),
        }
    }

    fn holdings(&self) -> &Holdings<'a, HeldValue<'a>> {
        self.holdings.get_or_init(|| Self::gather(self.contents))
    }

    fn gather(contents: &'a Contents) -> Holdings<'a, HeldValue<'a>> {
        let mut held = Vec::new();
        for column in contents.batch.columns.iter().filter(|column| column.ty().kind().is_none()) {
            let Some(name) = file_name(column.ty()) else { continue };
            let mut rows = 0..0;
            for owners in column.owners.chunk_by(|a, b| a.entity == b.entity) {
                rows = rows.end..rows.end + owners.len();
                let value = HeldValue::Rows(column, rows.clone());
                held.push((
                    owners[0].entity,
                    Held { name, is_disabled: owners[0].is_disabled, value },
                ));
            }
        }
        held.extend(contents.unknowns().map(|(entity, unknown)| {
            let value = HeldValue::Unknown(&unknown.text);
            (entity, Held { name: &unknown.name, is_disabled: unknown.is_disabled, value })
        }));
        Holdings::new(contents.len(), held)
    }

    pub(crate) fn held(&self, entity: usize) -> &[Held<'a>] {
        self.holdings().of(entity)
    }

    pub(crate) fn find(&self, entity: usize, name: &str) -> Option<&Held<'a>> {
        let held = self.held(entity);
        Some(&held[held.binary_search_by_key(&name, |held| held.name).ok()?])
    }

    /// Each edge with its source, and its row in its column.
    fn edges(&self) -> impl Iterator<Item = ((usize, Attachment), usize)> {
        let columns =
            self.contents.batch.columns.iter().filter(|column| column.ty().relation().is_some());
        columns.flat_map(|column| {
            let edge = |owner: &Owner| {
                (owner.entity as usize, Attachment { ty: column.ty(), key: owner.key })
            };
            column.owners.iter().map(edge).zip(0..)
        })
    }

    /// The row of the entity's value under `key`, in one of this scene's columns.
    pub(crate) fn row(&self, column: &BatchColumn, entity: usize, key: Key) -> Option<usize> {
        if column.ty().relation().is_none() {
            return row_of(&column.owners, entity as u32, key);
        }
        let rows = self.edge_rows.get_or_init(|| self.edges().collect());
        rows.get(&(entity, Attachment { ty: column.ty(), key })).copied()
    }

    pub(crate) fn value(&self, entity: usize, attachment: Attachment) -> Option<&'a dyn Reflect> {
        let held = self.find(entity, file_name(attachment.ty)?)?;
        let HeldValue::Rows(column, _) = held.value else { return None };
        Some(reflected(column, self.row(column, entity, attachment.key)?))
    }

    /// The entity's value that has this name, and what it is attached as.
    pub(crate) fn named(
        &self,
        entity: usize,
        name: &Name,
    ) -> Option<(Attachment, &'a dyn Reflect)> {
        let by_id = |((source, edge), _): ((usize, Attachment), _)| {
            let id = id_of_target(self.contents.target_ids(), Entity::from_bits(edge.key))?;
            Some(((source, edge.ty, id), edge.key))
        };
        let attachment = match *name {
            Name::Component(ty) if !ty.is_keyed() => ty.into(),
            Name::Key(attachment) => attachment,
            Name::Edge(ty, ref id) => {
                let keys =
                    self.edges_by_id.get_or_init(|| self.edges().filter_map(by_id).collect());
                Attachment { ty, key: *keys.get(&(entity, ty, &**id))? }
            }
            Name::Component(_) | Name::Unknown(_) => return None,
        };
        Some((attachment, self.value(entity, attachment)?))
    }

    pub(crate) fn name_of(&self, attachment: Attachment) -> Name {
        Name::of_value(attachment, self.contents.target_ids())
    }

    pub(crate) fn entity_with(&self, id: &str) -> Option<usize> {
        let ids = self.contents.ids.iter().zip(0..);
        let index = || ids.filter_map(|(id, entity)| Some((id.as_deref()?, entity))).collect();
        self.entities_by_id.get_or_init(index).get(id).copied()
    }

    pub(crate) fn keys(&self, entity: usize) -> Keys<'a> {
        let ids = &self.contents.ids;
        let described = self.contents.batch.entities[entity];
        Keys {
            id: ids[entity].as_deref(),
            parent: described.parent.and_then(|parent| ids[parent as usize].as_deref()),
            kind: self.kinds[entity].map(|tag| tag.name),
            is_disabled: described.is_disabled,
            disabled_components: self.holdings().disabled(entity),
        }
    }

    pub(crate) fn printer(&self, room: u64) -> Printer<'a> {
        Printer { ids: &self.contents.ids, room, ..Printer::PLAIN }
    }

    /// `None` if the writer's text grows longer than `room`.
    pub(crate) fn write(
        &self,
        writer: &mut Writer<'_>,
        entity: usize,
        comments: &Comments,
        room: u64,
    ) -> Option<()> {
        let held = self.held(entity);
        let comments = comments.entities.get(&entity);
        writer.entity(
            &self.keys(entity),
            comments,
            held.iter().map(|held| held.name),
            |out, index| held[index].print(out, self.printer(room)),
        )?;
        if writer.out.len() as u64 <= room { Some(()) } else { None }
    }

    /// The whole scene at `revision`, unless it is longer than `room`.
    pub(crate) fn to_text(&self, comments: &Comments, revision: u32, room: u64) -> Option<String> {
        let contents = self.contents;
        let resources = ByEntity::new(self.contents.resources());
        let resources =
            resources.held(0).iter().map(|held| held.entry(self.printer(room))).collect();
        let order = contents.order.as_ref().map(Order::spell);
        let frame = Frame { revision, resources, order };
        let mut entities = 0..self.contents.len();
        Writer::scene(comments, &frame, |writer| {
            entities.try_for_each(|entity| self.write(writer, entity, comments, room))
        })
        .filter(|text| text.len() as u64 <= room)
    }
}
