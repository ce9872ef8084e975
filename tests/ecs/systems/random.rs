//! Random schedules give one world, however they are run.

use proptest::prelude::*;
use vixen_ecs::prelude::*;

use crate::support::components::*;
use crate::support::operations::{apply_all, fingerprint, new_world, operations};
use crate::support::{on_threads, seeded};

/// Fewer than the runs after which a quick stage stops using threads.
const FRAMES: usize = 4;

struct Total(u32);
struct Baton<const N: usize>;

/// Systems with the same `N` conflict. One `N` for all makes a schedule run strictly in order.
type Turn<'w, const N: usize> = Option<ResMut<'w, Baton<N>>>;

/// Neither commutes nor repeats itself, so that any change of order shows.
fn stir(into: &mut u32, number: u32) {
    *into = into.wrapping_mul(31).wrapping_add(number) % 1009;
}

fn warm<const N: usize>(mut query: Query<(&mut Heat, &Mass)>, _: Turn<N>) {
    query.par_for_each(|(heat, mass)| stir(&mut heat.0, mass.0));
}

fn melt<const N: usize>(mut query: Query<(&mut Mass, &Heat), With<Frozen>>, _: Turn<N>) {
    query.for_each(|(mass, heat)| stir(&mut mass.0, heat.0));
}

fn grow<const N: usize>(mut query: Query<&mut Mass, Without<Frozen>>, by: Res<Total>, _: Turn<N>) {
    query.for_each(|mass| stir(&mut mass.0, by.0));
}

fn cool<const N: usize>(mut query: Query<Mut<Heat>, IncludeDisabled>, _: Turn<N>) {
    query.iter_mut().filter(|heat| heat.0 % 2 == 1).for_each(|mut heat| heat.0 /= 2);
}

fn tally<const N: usize>(query: Query<&Heat, Changed<Heat>>, mut total: ResMut<Total>, _: Turn<N>) {
    query.iter().for_each(|heat| stir(&mut total.0, heat.0));
}

fn daze<const N: usize>(mut query: Query<&mut Stun>, mut runs: Local<u32>, _: Turn<N>) {
    *runs += 1;
    query.for_each(|stun| stir(&mut stun.0, *runs));
}

fn reload<const N: usize>(mut ammo: IsotopeWriter<Ammo>, stuns: Query<&Stun>, _: Turn<N>) {
    for (entity, ammo) in ammo.with_key_mut(7) {
        stir(&mut ammo.0, stuns.get(entity).map_or(1, |stun| stun.0));
    }
}

fn fire<const N: usize>(ammo: Isotopes<Ammo>, mut commands: Commands, _: Turn<N>) {
    for (gun, ammo) in ammo.with_key(7).take(2) {
        let shell = commands.spawn((Mass(ammo.0), Alarm(1)));
        commands.set_parent(shell, gun);
    }
}

fn breed<const N: usize>(query: Query<&Mass, Added<Heat>>, mut commands: Commands, _: Turn<N>) {
    for &mass in query.iter().take(2) {
        let tank = commands.spawn_kind::<Tank>(mass).entity();
        commands.add_isotope::<Ammo>(tank, 7);
    }
}

fn cull<const N: usize>(query: Query<(Entity, &Mass)>, mut commands: Commands, _: Turn<N>) {
    for (entity, mass) in query.iter().take(6) {
        match mass.0 % 4 {
            0 => commands.despawn(entity),
            1 => commands.add::<Frozen>(entity),
            2 => _ = commands.clone_entity(entity),
            _ => commands.remove::<Stun>(entity),
        }
    }
}

fn census(world: &mut World) {
    world.spawn(Heat(world.len() as u32));
}

const SYSTEM_COUNT: usize = 11;

fn build(systems: &[usize], is_in_order: bool) -> Schedule {
    macro_rules! add {
        ($schedule:ident, $system:ident: $($number:literal $name:ident)*) => {
            match $system {
                $($number if is_in_order => $schedule.add_system($name::<0>),
                $number => $schedule.add_system($name::<$number>),)*
                _ => $schedule.add_system(census),
            }
        };
    }
    systems.iter().fold(Schedule::new(), |schedule, &system| {
        add!(schedule, system: 1 warm 2 melt 3 grow 4 cool 5 tally 6 daze 7 reload 8 fire 9 breed 10 cull)
    })
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn a_schedule_equals_running_its_systems_in_order_on_any_number_of_threads(
        systems in prop::collection::vec(0..SYSTEM_COUNT, 1..14),
        setup in operations(50),
    ) {
        let play = |is_in_order| {
            let (mut world, mut schedule) = (new_world(), build(&systems, is_in_order));
            world.insert_resource(Total(1));
            world.spawn_batch([(Heat(1), Mass(2), Frozen), (Heat(3), Mass(5), Frozen)]);
            apply_all(&mut world, &setup);
            [(); FRAMES].map(|()| {
                let failed = schedule.run(&mut world).err();
                let failures = failed.iter().flat_map(|failed| failed.failures());
                let errors: Vec<_> = failures.map(|failure| failure.error().clone()).collect();
                (errors, fingerprint(&world), world.resource::<Total>().unwrap().0)
            })
        };
        let expected = on_threads(1, || play(true));
        for threads in [1, 4] {
            prop_assert_eq!(&on_threads(threads, || play(false)), &expected);
        }
    }
}
