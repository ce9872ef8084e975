//! A world made of maps, too simple to be wrong.

use std::collections::BTreeMap;

use vixen_ecs::ErrorKind::{self, *};

use crate::support::components::{DEFAULT_MASS, Filter, Link, Type};
use crate::support::operations::{Operation, Outcome, Pick, Via};

const MIXED: [Type; 3] = [Type::Stun, Type::Label, Type::Mass];
const REQUIRED_BY_TANK: [Type; 3] = [Type::Heat, Type::Mass, Type::Stun];

/// An index into the world's `Handles`.
pub type Id = usize;

#[derive(Clone, Copy)]
pub struct Cell {
    pub number: u32,
    pub is_enabled: bool,
    /// Both since the last [`Model::forget_changes`] at which it was active.
    pub is_added: bool,
    pub is_changed: bool,
    was_active: bool,
}

#[derive(Clone, Default)]
pub struct Row {
    pub cells: BTreeMap<Type, Cell>,
    pub ammo: BTreeMap<u32, u32>,
    pub is_tank: bool,
    pub is_disabled: bool,
    pub parent: Option<Id>,
    pub children: Vec<Id>,
}

impl Row {
    fn put(&mut self, ty: Type, number: u32) {
        let number = if matches!(ty, Type::Frozen | Type::SceneRoot) { 0 } else { number };
        let new =
            Cell { number, is_enabled: true, is_added: true, is_changed: true, was_active: false };
        let cell = self.cells.entry(ty).or_insert(new);
        (cell.number, cell.is_changed) = (number, true);
    }

    fn add(&mut self, types: &[Type], number: u32) -> Result<(), ErrorKind> {
        if types.iter().any(|ty| self.cells.contains_key(ty)) {
            return Err(AlreadyPresent);
        }
        types.iter().for_each(|&ty| self.put(ty, number));
        Ok(())
    }

    /// Of several reasons to refuse, it gives that of the first type by name.
    fn remove(&mut self, types: &[Type]) -> Outcome {
        for ty in Type::ALL.iter().filter(|ty| types.contains(ty)) {
            self.cells.get(ty).ok_or(MissingComponent)?;
            if self.is_tank && REQUIRED_BY_TANK.contains(ty) {
                return Err(RequiredByKind);
            }
        }
        Ok(types.iter().map(|ty| self.cells.remove(ty).unwrap().number).sum())
    }
}

#[derive(Clone, Copy)]
pub struct Edge {
    pub link: Link,
    pub source: Id,
    pub target: Id,
    pub amount: u32,
}

#[derive(Default)]
pub struct Model {
    pub rows: BTreeMap<Id, Row>,
    /// In the order of adding.
    pub edges: Vec<Edge>,
    /// Id 0 is `Entity::NONE`.
    last_id: Id,
}

impl Model {
    pub fn ancestors(&self, id: Id) -> impl Iterator<Item = Id> {
        std::iter::successors(self.rows[&id].parent, |id| self.rows[id].parent)
    }

    pub fn is_active(&self, id: Id) -> bool {
        self.ancestors(id).chain([id]).all(|id| !self.rows[&id].is_disabled)
    }

    /// The component as a query with `filter` sees it.
    pub fn seen(&self, id: Id, ty: Type, filter: Filter) -> Option<Cell> {
        self.rows[&id].cells.get(&ty).copied().filter(|cell| cell.is_enabled || sees_all(filter))
    }

    pub fn passing(&self, filter: Filter) -> Vec<Id> {
        let passes = |&id: &Id| {
            let has = |ty| self.seen(id, ty, filter).is_some();
            let is_match = match filter {
                Filter::Active | Filter::Everything => true,
                Filter::WithMass => has(Type::Mass),
                Filter::WithoutStun => !has(Type::Stun),
                Filter::WithoutHeatEvenDisabled => !has(Type::Heat),
                Filter::FrozenOrStunned => has(Type::Frozen) || has(Type::Stun),
                Filter::Tanks => self.rows[&id].is_tank,
            };
            is_match && (sees_all(filter) || self.is_active(id))
        };
        self.rows.keys().copied().filter(passes).collect()
    }

    pub fn forget_changes(&mut self) {
        let cells = self.rows.values_mut().flat_map(|row| row.cells.values_mut());
        cells
            .filter(|it| it.was_active)
            .for_each(|it| (it.is_added, it.is_changed) = (false, false));
    }

    /// Becoming active counts as a change.
    pub fn follow_activity(&mut self) {
        for id in Vec::from_iter(self.rows.keys().copied()) {
            let is_active = self.is_active(id);
            for cell in self.rows.get_mut(&id).unwrap().cells.values_mut() {
                cell.was_active = is_active && cell.is_enabled;
                cell.is_changed |= !cell.was_active;
            }
        }
    }

    fn row(&mut self, id: Id) -> Result<&mut Row, ErrorKind> {
        self.rows.get_mut(&id).ok_or(NoSuchEntity)
    }

    fn spawn(&mut self, cells: impl IntoIterator<Item = (Type, u32)>) -> &mut Row {
        self.last_id += 1;
        let row = self.rows.entry(self.last_id).or_default();
        cells.into_iter().for_each(|(ty, number)| row.put(ty, number));
        row
    }

    /// Parents first.
    fn subtree(&self, top: Id) -> Vec<Id> {
        let children = self.rows.get(&top).into_iter().flat_map(|row| &row.children);
        [top].into_iter().chain(children.flat_map(|&child| self.subtree(child))).collect()
    }

    fn clone_rows(&mut self, top: Id, is_deep: bool) -> Result<(), ErrorKind> {
        let originals = if is_deep { self.subtree(top) } else { vec![top] };
        let copies: BTreeMap<_, _> = originals.iter().copied().zip(self.last_id + 1..).collect();
        let remap = |id| copies.get(&id).copied().filter(|_| is_deep).unwrap_or(id);
        for id in originals {
            let mut twin = Row { children: Vec::new(), ..self.row(id)?.clone() };
            twin.cells
                .values_mut()
                .for_each(|cell| (cell.is_added, cell.is_changed) = (true, true));
            let parent = twin.parent.take();
            *self.spawn([]) = twin;
            self.set_parent(self.last_id, parent.map(remap))?;
            for edge in self.edges.clone().into_iter().filter(|edge| edge.source == id) {
                self.edges.push(Edge { source: self.last_id, target: remap(edge.target), ..edge });
            }
        }
        Ok(())
    }

    /// Where the edge is among the others, if the two entities have one.
    fn find(&mut self, link: Link, source: Id, target: Id) -> Result<Option<usize>, ErrorKind> {
        self.row(source)?;
        self.row(target)?;
        Ok(self
            .edges
            .iter()
            .position(|it| (it.link, it.source, it.target) == (link, source, target)))
    }

    fn put_edge(&mut self, edge: Edge) -> Result<(), ErrorKind> {
        match self.find(edge.link, edge.source, edge.target)? {
            Some(at) => self.edges[at] = edge,
            None => {
                let is_replaced = |it: &Edge| (it.link, it.source) == (Link::Hunts, edge.source);
                self.edges.retain(|it| edge.link != Link::Hunts || !is_replaced(it));
                self.edges.push(edge);
            }
        }
        Ok(())
    }

    /// Drops the edges that have lost an end, and despawns what needed a lost target.
    fn cascade(&mut self) {
        let is_loose = |model: &Self, edge: &Edge| {
            ![edge.source, edge.target].iter().all(|id| model.rows.contains_key(id))
        };
        while let Some(at) = self.edges.iter().position(|edge| is_loose(self, edge)) {
            let edge = self.edges.remove(at);
            if edge.link == Link::Needs {
                _ = self.despawn(edge.source);
            }
        }
    }

    fn despawn(&mut self, id: Id) -> Result<(), ErrorKind> {
        self.set_parent(id, None)?;
        self.row(id)?.children.clone().into_iter().try_for_each(|child| self.despawn(child))?;
        self.rows.remove(&id);
        Ok(())
    }

    fn set_parent(&mut self, child: Id, parent: Option<Id>) -> Result<(), ErrorKind> {
        if self.row(child)?.parent == parent {
            return Ok(());
        }
        if let Some(parent) = parent {
            self.row(parent)?;
            if self.ancestors(parent).chain([parent]).any(|above| above == child) {
                return Err(Cycle);
            }
            self.row(parent)?.children.push(child);
        }
        if let Some(old) = std::mem::replace(&mut self.row(child)?.parent, parent) {
            self.row(old)?.children.retain(|&other| other != child);
        }
        Ok(())
    }

    pub fn apply(&mut self, operation: Operation) -> Outcome {
        use Operation::*;
        let handle_count = self.last_id + 1;
        let id = |pick: Pick| pick.index(handle_count);
        match operation {
            Spawn(ty, number) => _ = self.spawn([(ty, number)]),
            SpawnMixedBatch(count, first) => {
                (first..).take(count).for_each(|n| _ = self.spawn(MIXED.map(|ty| (ty, n))));
            }
            SpawnZeroed(count) => {
                (0..count).for_each(|_| _ = self.spawn([(Type::Heat, 0), (Type::Alarm, 0)]));
            }
            SpawnTank(given) => {
                let mass = given.unwrap_or(DEFAULT_MASS);
                let required = [(Type::Mass, mass), (Type::Heat, mass + 1), (Type::Stun, 0)];
                let label = given.map(|number| (Type::Label, number));
                self.spawn(required.into_iter().chain(label)).is_tank = true;
            }
            Clone(at) => self.clone_rows(id(at), false)?,
            CloneTree(at) => self.clone_rows(id(at), true)?,
            Despawn(at) => self.despawn(id(at))?,
            DespawnAll(filter) => {
                self.passing(filter).into_iter().for_each(|id| _ = self.despawn(id));
            }
            Clear => self.rows.clear(),
            AddDefaultMass(at) | AddFresh(at, Type::Mass) => {
                self.row(id(at))?.add(&[Type::Mass], DEFAULT_MASS)?;
            }
            Add(at, ty) | AddFresh(at, ty) => self.row(id(at))?.add(&[ty], 0)?,
            AddMixed(at) => self.row(id(at))?.add(&MIXED, 0)?,
            AddAll(ty, filter) => {
                let mut ids = self.passing(filter);
                ids.retain(|&id| self.row(id).unwrap().add(&[ty], 0).is_ok());
                return Ok(ids.len() as u32);
            }
            Insert(at, ty, number) => self.row(id(at))?.put(ty, number),
            InsertMixed(at, number) => {
                let row = self.row(id(at))?;
                MIXED.into_iter().for_each(|ty| row.put(ty, number));
            }
            Write(at, ty, number) => match self.row(id(at)) {
                Ok(row) if row.cells.contains_key(&ty) => row.put(ty, number),
                _ => {}
            },
            Warm(_) => {
                for id in self.passing(Filter::Active) {
                    let seen = [Type::Heat, Type::Mass].map(|ty| self.seen(id, ty, Filter::Active));
                    if let [Some(heat), Some(mass)] = seen {
                        self.row(id)?.put(Type::Heat, heat.number + mass.number);
                    }
                }
            }
            Remove(at, ty) => return self.row(id(at))?.remove(&[ty]),
            RemoveMixed(at) => return self.row(id(at))?.remove(&MIXED),
            RemoveAll(ty, filter) => {
                let mut ids = self.passing(filter);
                ids.retain(|&id| self.seen(id, ty, filter).is_some());
                ids.retain(|&id| self.row(id).unwrap().remove(&[ty]).is_ok());
                return Ok(ids.len() as u32);
            }
            SetParent(at, to) => self.set_parent(id(at), to.map(id).filter(|&to| to != 0))?,
            MarkDirty(at) => _ = self.row(id(at))?,
            Enable(at, on) => self.row(id(at))?.is_disabled = !on,
            EnableComponent(at, ty, on) => {
                self.row(id(at))?.cells.get_mut(&ty).ok_or(MissingComponent)?.is_enabled = on;
            }
            AddAmmo(at, key) if self.row(id(at))?.ammo.contains_key(&key) => {
                return Err(AlreadyPresent);
            }
            AddAmmo(at, key) => _ = self.row(id(at))?.ammo.insert(key, 0),
            InsertAmmo(at, key, number) => _ = self.row(id(at))?.ammo.insert(key, number),
            RemoveAmmo(at, key) => {
                return self.row(id(at))?.ammo.remove(&key).ok_or(MissingComponent);
            }
            Relate(at, link, to, _) if self.find(link, id(at), id(to))?.is_some() => {
                return Err(AlreadyPresent);
            }
            Relate(at, link, to, _) => {
                self.put_edge(Edge { link, source: id(at), target: id(to), amount: 0 })?;
            }
            InsertEdge(at, link, to, amount) => {
                self.put_edge(Edge { link, source: id(at), target: id(to), amount })?;
            }
            Praise(at, link) => {
                let edges =
                    self.edges.iter_mut().filter(|it| (it.link, it.target) == (link, id(at)));
                edges.for_each(|edge| edge.amount += 1);
            }
            Unrelate(at, link, to, via) => {
                let edges = self.edges.iter().filter(|it| (it.link, it.source) == (link, id(at)));
                let targets = Vec::from_iter(edges.map(|edge| edge.target));
                let target =
                    if targets.is_empty() { id(to) } else { targets[to.index(targets.len())] };
                let position = self.find(link, id(at), target)?.ok_or(MissingComponent)?;
                let amount = self.edges.remove(position).amount;
                return Ok(if matches!(via, Via::Call) { amount } else { 0 });
            }
            SpawnStar(link, count, is_outward) => {
                (0..=count).for_each(|_| _ = self.spawn([]));
                let hub = self.last_id;
                for (leaf, amount) in (hub - count..hub).zip(1..) {
                    let (source, target) = if is_outward { (hub, leaf) } else { (leaf, hub) };
                    self.put_edge(Edge { link, source, target, amount })?;
                }
            }
        }
        self.cascade();
        Ok(0)
    }
}

fn sees_all(filter: Filter) -> bool {
    matches!(filter, Filter::Everything | Filter::WithoutHeatEvenDisabled)
}
