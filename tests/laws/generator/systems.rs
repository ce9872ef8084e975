//! Random schedules. Whatever a system sees, and in what order, ends up in the `Diary`.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use vixen_ecs::prelude::*;
use vixen_ecs::{Conditional, in_state, not};

use super::game::Sight;
use super::game_code::*;
use super::types::*;

choice!(Job: Warm Daze Gossip Breed Cull Shatter Exchange Inherit Strike Hurt HurtOne Ring
    Listen ListenWhileCursed ListenInACondition Census NoticeChanges NoticeAdditions NoticeRemovals
    NoticeResources Tend Rank Brawl Trace Coax Seek Step StepInSummer Turn OutOfWinter Greet Part);

impl Job {
    fn needs(self) -> Sight {
        match self {
            Self::NoticeChanges
            | Self::NoticeAdditions
            | Self::NoticeRemovals
            | Self::NoticeResources => Sight::Everything,
            _ => Sight::WhatIsSaved,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Plan(Vec<Job>);

pub fn plan() -> impl Strategy<Value = Plan> {
    vec(select(Job::ALL), 0..12).prop_map(Plan)
}

impl Plan {
    /// With a `name`, every system is given that.
    pub fn build(&self, sight: Sight, name: Option<&'static str>) -> Schedule {
        let mut schedule = Schedule::new();
        for job in self.0.iter().filter(|job| job.needs() <= sight) {
            let system = match name {
                Some(name) => job.system().named(name),
                None => job.system(),
            };
            match job {
                Job::Greet => _ = schedule.on_enter(Season(1)).add(system),
                Job::Part => _ = schedule.on_exit(Season(0)).add(system),
                _ => _ = schedule.add(system),
            }
        }
        schedule
    }
}

impl Job {
    fn system(self) -> Conditional<'static> {
        let always = || true;
        match self {
            Self::Warm => warm.run_if(always),
            Self::Daze => daze.run_if(always),
            Self::Gossip => gossip.run_if(always),
            Self::Breed => breed.run_if(always),
            Self::Cull => cull.run_if(always),
            Self::Shatter => shatter.run_if(always),
            Self::Exchange => exchange.run_if(always),
            Self::Inherit => inherit.run_if(always),
            Self::Strike => strike.run_if(always),
            Self::Hurt => hurt(usize::MAX).run_if(always),
            Self::HurtOne => hurt(1).named("slow"),
            Self::Ring => ring.run_if(always),
            Self::Listen => listen.run_if(always),
            Self::ListenWhileCursed => listen.run_if(|curse: Option<Res<Curse>>| curse.is_some()),
            Self::ListenInACondition => daze.run_if(|bells: EventReader<Bell>| !bells.is_empty()),
            Self::Census => census.run_if(always),
            Self::NoticeChanges => notice_changes.run_if(always),
            Self::NoticeAdditions => notice_additions.run_if(always),
            Self::NoticeRemovals => notice_removals.run_if(always),
            Self::NoticeResources => notice_resources.run_if(always),
            Self::Tend => tend.run_if(always),
            Self::Rank => rank.run_if(always),
            Self::Brawl => brawl.run_if(always),
            Self::Trace => trace.run_if(always),
            Self::Coax => coax.run_if(always),
            Self::Seek => seek.run_if(always),
            Self::Step => steps(10).run_if(always),
            Self::StepInSummer => steps(7).run_if(in_state(Season(1))),
            Self::Turn => turn.run_if(always),
            Self::OutOfWinter => listen.run_if(not(in_state(Season(0)))),
            Self::Greet => greet.run_if(always),
            Self::Part => listen.run_if(always),
        }
    }
}

fn warm(mut bodies: Query<(&mut Heat, &Weight)>) {
    bodies.par_for_each(|(heat, weight)| heat.0 = (heat.0 + weight.0 as f32) % 50.0);
}

fn daze(mut stunned: Query<(&mut Stun, Option<&Label>)>, mut diary: ResMut<Diary>) {
    stunned.for_each(|(stun, label)| {
        stir(&mut diary.0, stun.0 + label.map_or(0, Label::number));
        stun.0 = diary.0 % 9;
    });
}

fn gossip(
    friends: Query<(Entity, &Friends)>,
    masses: Query<&Mass>,
    likes: Relations<Likes>,
    mut diary: ResMut<Diary>,
) {
    for (entity, friends) in &friends {
        let listed = friends.listed.get().into_iter().flatten().copied();
        let admirers = likes.sources(entity).map(|(source, _)| source);
        for other in listed.chain(admirers).chain([friends.best]) {
            stir(&mut diary.0, masses.get(other).map_or(0, Mass::number));
        }
    }
}

fn breed(ammo: Isotopes<Ammo>, mut commands: Commands) {
    if let Some((gun, ammo)) = ammo.with_key(7).next() {
        let shell = commands.spawn((Mass(ammo.0), Alarm(1)));
        commands.set_parent(shell, gun);
    }
}

fn cull(bodies: Query<(Entity, &Mass), With<Alarm>>, mut commands: Commands) {
    for (entity, mass) in bodies.iter().take(2) {
        match mass.0 % 3 {
            0 => commands.despawn(entity),
            1 => commands.try_add::<Frozen>(entity),
            _ => commands.try_remove::<Alarm>(entity),
        }
    }
}

fn shatter(mut bodies: Query<(Entity, &Mass), With<Frozen>>, mut commands: Commands) {
    bodies.par_for_each_with(&mut commands, |(entity, mass), commands| {
        commands.try_remove::<Frozen>(entity);
        commands.spawn(Stun(mass.0));
    });
}

fn exchange(bodies: Query<(Entity, &Heat)>, mut commands: Commands) {
    for (entity, _) in bodies.iter().take(3) {
        commands.try_remove::<Heat>(entity);
        commands.try_insert(entity, Frozen);
    }
}

fn inherit(mut nodes: Query<(&Mass, &mut Stun)>, tree: Hierarchy) {
    tree.propagate(&mut nodes, |mass, above| Stun(mass.0 + above.map_or(0, |above| above.0)));
}

fn strike(bodies: Query<(Entity, &Mass)>, mut hits: EventWriter<Hit>) {
    for (target, mass) in bodies.iter().take(2) {
        hits.send(Hit { target, damage: mass.0 });
    }
}

fn hurt(most: usize) -> impl FnMut(EventReader<Hit>, Query<&mut Heat>, ResMut<Diary>) {
    move |mut hits, mut heats, mut diary| {
        for hit in hits.read().take(most) {
            stir(&mut diary.0, hit.damage);
            if let Some(heat) = heats.get_mut(hit.target) {
                *heat = Heat::new(hit.damage);
            }
        }
    }
}

fn ring(diary: Res<Diary>, mut commands: Commands) {
    commands.send(Bell(diary.0));
}

fn listen(mut bells: EventReader<Bell>, mut diary: ResMut<Diary>) {
    for bell in bells.read() {
        stir(&mut diary.0, bell.0);
    }
}

fn census(world: &mut World) {
    let frozen = world.query::<&Frozen>().count();
    world.send(Bell(frozen as u32));
}

fn notice_changes(changed: Query<&Heat, Changed<Heat>>, mut diary: ResMut<Diary>) {
    for heat in &changed {
        stir(&mut diary.0, heat.number());
    }
}

fn notice_additions(
    alarms: Query<&Alarm, Added<Alarm>>,
    weights: Query<&Weight, Changed<Weight>>,
    mut diary: ResMut<Diary>,
) {
    let numbers = alarms.iter().map(Alarm::number).chain(weights.iter().map(|weight| weight.0));
    for number in numbers {
        stir(&mut diary.0, number);
    }
}

fn notice_removals(mut gone: Removed<Mass>, mut diary: ResMut<Diary>) {
    for entity in gone.read() {
        stir(&mut diary.0, entity.to_bits() as u32);
    }
}
