//! The systems that use states, time, and the further ways to query.

use vixen_ecs::prelude::*;
use vixen_ecs::{FixedStep, Time};
use vixen_scene::Ids;

use super::types::*;

pub fn notice_resources(curse: Option<Res<Curse>>, time: Res<Time>, mut diary: ResMut<Diary>) {
    if !diary.0.is_multiple_of(3) {
        let changes =
            [curse.is_some_and(|curse| curse.is_changed()), time.is_changed(), diary.is_changed()];
        changes.into_iter().for_each(|is_changed| stir(&mut diary.0, is_changed.into()));
    }
}

#[derive(QueryData)]
pub struct Patient<'w> {
    heat: &'w mut Heat,
    label: Option<&'w Label>,
    is_stunned: Has<Stun>,
    is_frozen: Has<Frozen>,
}

pub fn tend(mut patients: Query<Patient>) {
    patients.for_each(|Patient { heat, label, is_stunned, is_frozen }| {
        let number =
            u32::from(*is_stunned) + 2 * u32::from(*is_frozen) + label.map_or(0, Label::number);
        *heat = Heat::new(number);
    });
}

pub fn rank(mut bodies: Query<(&Heat, &mut Stun)>) {
    for ((_, stun), place) in bodies.sorted_by_key(|(heat, _)| heat.0).zip(0..) {
        stun.0 = place;
    }
}

pub fn brawl(mut alarmed: Query<&mut Alarm>) {
    alarmed.for_each_pair(|one, other| stir(&mut one.0, other.0));
}

pub fn trace(
    all: Query<Entity, With<Stun>>,
    masses: Query<&Mass>,
    tree: Hierarchy,
    hunts: Relations<Hunts>,
    mut diary: ResMut<Diary>,
) {
    for entity in &all {
        for mass in masses.iter_many(tree.ancestors(entity).chain(hunts.target(entity))) {
            stir(&mut diary.0, mass.0);
        }
    }
}

/// It fails unless there is just one.
pub fn coax(mut alarm: Single<&mut Alarm, With<Mass>>, tank: Option<Single<&Heat, OfKind<Tank>>>) {
    alarm.0 = tank.map_or(0, |heat| heat.number());
}

pub fn seek(ids: Ids, masses: Query<&Mass>, mut diary: ResMut<Diary>) {
    for entity in ["e0", "e1", "e0/a1"].into_iter().filter_map(|id| ids.entity(id)) {
        stir(
            &mut diary.0,
            ids.id_of(entity).unwrap().len() as u32 + masses.get(entity).map_or(0, Mass::number),
        );
    }
}

pub fn turn(season: Option<ResMut<Season>>, diary: Res<Diary>) {
    if let Some(mut season) = season {
        season.0 = diary.0 % 3;
    }
}

pub fn greet(diary: Res<Diary>, mut commands: Commands) {
    let herald = commands.spawn(Mass(diary.0 % 5));
    commands.despawn_on_exit::<Season>(herald);
}

/// The steps have no readers, since a file could not tell apart those of two equal schedules.
pub fn steps(rate: u32) -> FixedStep {
    let toll = |time: Res<Time>,
                mut belfry: ResMut<Belfry>,
                mut diary: ResMut<Diary>,
                mut bells: EventWriter<Bell>| {
        stir(&mut diary.0, time.elapsed().as_millis() as u32);
        for _ in 0..belfry.0.tick(time.delta_secs()) {
            bells.send(Bell(diary.0));
        }
    };
    FixedStep::new(rate, Schedule::new().add_system(toll))
}
