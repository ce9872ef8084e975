//! The workloads on hand-written `Vec`s: what each costs when every type is known beforehand.

mod table;

use std::iter::zip;

use rayon::prelude::*;

use crate::checksum::Checksum;
use crate::components::*;
use crate::heap;
use crate::sample::*;
use crate::workload::*;
use table::{ColumnSet, Slots, Table};

type WideColumns = (Columns, (Vec<Gauge0>, Vec<Gauge1>, Vec<Gauge2>, Vec<Gauge3>));

pub fn run(workload: Workload) -> Vec<Sample> {
    let size = workload.size();
    match workload {
        Workload::Integrate { .. } => vec![integrate_floats(size)],
        Workload::Bounce => vec![bounce_rows(size)],
        Workload::Double { tables, rows_each } => vec![double(tables, rows_each)],
        Workload::Invert => vec![invert_in_parallel(size)],
        Workload::SpawnBatch => vec![spawn_batch(size)],
        Workload::SpawnEach => vec![spawn_each(size)],
        Workload::AddRemove(Shape::Narrow) => {
            vec![add_remove::<Vec<Position>>(size, |row| row.1, |position| position)]
        }
        Workload::AddRemove(Shape::Wide) => {
            vec![add_remove::<WideColumns>(size, |row| (row, FOUR_GAUGES), |(row, _)| row.1)]
        }
        Workload::AddRemoveSparse => vec![add_remove_sparse(size)],
        Workload::AddToAll => vec![add_to_all(size)],
        Workload::Get => vec![get(size)],
        Workload::Despawn => vec![despawn(size)],
        Workload::Snapshot { .. } => vec![snapshot(size)],
        Workload::Memory => vec![memory(size)],
        Workload::Game(_)
        | Workload::SpawnDeferred
        | Workload::SmallSystems
        | Workload::Changed
        | Workload::Instantiate => {
            vec![]
        }
        Workload::LoadRon | Workload::LoadNamedRon | Workload::SaveRon | Workload::LoadBinary => {
            vec![]
        }
    }
}

fn with_rows(count: usize) -> (Slots, Table<Columns>) {
    Table::populated(rows(count).collect(), count)
}

/// As one run of floats, which vectorises where a run of 12-byte structs does not.
fn integrate_floats(size: usize) -> Sample {
    let (mut positions, velocities): (Vec<_>, Vec<_>) = movers(size).collect();
    time_passes(size, || {
        let positions: &mut [f32] = bytemuck::cast_slice_mut(&mut positions);
        let velocities: &[f32] = bytemuck::cast_slice(&velocities);
        zip(positions, velocities).for_each(|(position, speed)| *position += speed * TIME_STEP);
    })
    .checked(Checksum::of(&positions))
}

fn bounce_rows(size: usize) -> Sample {
    let (_, mut table) = with_rows(size);
    let (_, positions, _, velocities) = &mut table.columns;
    time_passes(size, || {
        let rows = zip(&mut *positions, &mut *velocities);
        rows.for_each(|(position, velocity)| bounce(&mut position.0, &mut velocity.0));
    })
    .checked(Checksum::of(table.values()))
}

fn double(tables: usize, rows_each: usize) -> Sample {
    let mut columns = vec![Vec::new(); tables];
    scattered_charges(tables, rows_each).for_each(|(table, charge)| columns[table].push(charge));
    time_passes(tables * rows_each, || columns.iter_mut().flatten().for_each(|c| *c *= 2.0))
        .checked(Checksum::of(columns.iter().flatten()))
}

fn invert_in_parallel(size: usize) -> Sample {
    let (_, mut table) = with_rows(size);
    warm(|| {
        time(|| table.columns.0.par_iter_mut().for_each(|transform| invert(&mut transform.0)))
            .checked(Checksum::of(table.values()))
    })
}

fn spawn_batch(size: usize) -> Sample {
    let columns: Columns = rows(size).collect();
    time(|| Table::populated(columns.clone(), size))
        .checked_by(|(_, table)| Checksum::of(table.values()))
}

fn spawn_each(size: usize) -> Sample {
    let rows: Vec<Row> = rows(size).collect();
    let (mut slots, mut table) = with_rows(0);
    time(|| rows.iter().for_each(|&row| table.spawn(&mut slots, row)))
        .checked(Checksum::of(table.values()))
}

fn add_remove<C: ColumnSet>(
    size: usize,
    values_of: fn(Row) -> C::Values,
    position_of: fn(C::Values) -> Position,
) -> Sample {
    let (mut slots, mut plain) = (Slots::default(), Table::<C>::new(0));
    rows(size).for_each(|row| plain.spawn(&mut slots, values_of(row)));
    let handles = slots.handles();
    time_there_and_back(
        &mut (slots, plain, Table::<(C, Vec<Charge>)>::new(1)),
        |(slots, plain, charged)| {
            for &handle in &handles {
                let values = plain.take(slots, handle);
                charged.put(slots, handle, (values, Charge(1.0)));
            }
        },
        |(slots, plain, charged)| {
            for &handle in &handles {
                let (values, _) = charged.take(slots, handle);
                plain.put(slots, handle, values);
            }
        },
        |(_, plain, charged)| {
            let charged = charged.values().map(|(values, charge)| (values, Some(charge)));
            let all = plain.values().map(|values| (values, None)).chain(charged);
            Checksum::of(all.map(|(values, charge)| (position_of(values), charge)))
        },
    )
}

/// A sparse set: the values and their owners packed together, and each entity's place among them.
fn add_remove_sparse(size: usize) -> Sample {
    let (slots, table) = with_rows(size);
    let handles = slots.handles();
    time_there_and_back(
        &mut (vec![None::<u32>; size], Vec::new()),
        |(places, packed)| {
            for handle in &handles {
                places[handle.index as usize] = Some(packed.len() as u32);
                packed.push((handle.index, Stunned(1.0)));
            }
        },
        |(places, packed)| {
            for handle in &handles {
                let place = places[handle.index as usize].take().unwrap();
                packed.swap_remove(place as usize);
                if let Some(&(moved, _)) = packed.get(place as usize) {
                    places[moved as usize] = Some(place);
                }
            }
        },
        |(places, packed)| {
            let values = places.iter().map(|place| place.map(|place| packed[place as usize].1));
            Checksum::of(zip(&table.columns.1, values))
        },
    )
}

fn add_to_all(size: usize) -> Sample {
    let (_, table) = with_rows(size);
    time(|| vec![0.0_f32; size])
        .checked_by(|charges| Checksum::of(zip(&table.columns.1, charges.iter().map(Some))))
}

fn get(size: usize) -> Sample {
    let (slots, table) = with_rows(size);
    let (handles, positions) = (shuffled(slots.handles()), table.columns.1);
    time_passes(size, || handles.iter().map(|&h| positions[slots.row(h)].0.x).fold(0, tally))
        .checked_by_tally()
}

fn despawn(size: usize) -> Sample {
    let mut world = with_rows(size);
    let handles = shuffled(world.0.handles());
    time_halves(
        &mut world,
        &handles,
        |(slots, table), half| {
            for &handle in half {
                table.take(slots, handle);
                slots.free(handle);
            }
        },
        |(_, table)| Checksum::of(table.values()),
    )
}

fn snapshot(size: usize) -> Sample {
    let (slots, table) = with_rows(size);
    let (mut kept_slots, mut kept_table) = with_rows(0);
    warm(|| {
        time(|| {
            kept_slots.copy_from(&slots);
            kept_table.copy_from(&table);
        })
        .checked(Checksum::of(kept_table.values()))
    })
}

fn memory(size: usize) -> Sample {
    heap::weigh(|| Table::<(Vec<Position>, Vec<Velocity>)>::populated(movers(size).collect(), size))
        .checked_by(|(_, table)| Checksum::of(&table.columns.0))
}
