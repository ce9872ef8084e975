//! Systems and commands that fail.

use std::error::Error;

use vixen_ecs::ErrorKind;
use vixen_ecs::prelude::*;

use crate::support::assert_mentions;
use crate::support::components::*;

#[test]
fn any_error_joins_the_run_error_and_vixens_own_keep_their_kind() {
    fn boxed(world: &mut World) -> Result<(), Box<dyn Error>> {
        Ok(world.despawn(Entity::NONE)?)
    }

    fn sendable() -> Result<(), Box<dyn Error + Send + Sync>> {
        Ok("x".parse::<u8>().map(drop)?)
    }

    fn plain(masses: Query<&Mass>, mut commands: Commands) -> Result<(), vixen_ecs::Error> {
        commands.spawn(Heat(0));
        masses.single().map(drop)
    }

    let mut world = World::new();
    let mut schedule = Schedule::new();
    schedule.add(boxed).add(sendable).add(plain).add(|world: &mut World| world.run(sendable));
    let error = schedule.run(&mut world).unwrap_err();
    let found = error
        .failures()
        .iter()
        .map(|it| (it.system().rsplit("::").next().unwrap(), it.error().kind()));
    let expected = [
        ("boxed", ErrorKind::NoSuchEntity),
        ("sendable", ErrorKind::SystemFailed),
        ("plain", ErrorKind::NoMatch),
        ("sendable", ErrorKind::SystemFailed),
    ];
    assert_eq!(Vec::from_iter(found), expected);
    assert_mentions(error, &["invalid digit"]);
    assert_eq!(world.len(), 1, "the commands of a system that fails still apply");
}

#[test]
fn a_closure_that_never_returns_is_a_system() {
    let mut schedule = Schedule::new();
    schedule.add((|| unreachable!()).run_if(|| false));
    schedule.add((|_: &mut World| unreachable!()).run_if(|| false));
    assert_eq!(schedule.run(&mut World::new()), Ok(()));
}

#[test]
fn a_failing_command_advises_its_twin_which_does_nothing() {
    type Verb = fn(&mut Commands, Entity);
    macro_rules! twins {
        ($($name:ident $twin:ident $(<$type:ty>)? ($($more:expr),*);)*) => {
            [$((
                (|commands, entity| _ = commands.$name$(::<$type>)?(entity, $($more),*)) as Verb,
                (|commands, entity| _ = commands.$twin$(::<$type>)?(entity, $($more),*)) as Verb,
                stringify!($twin),
            )),*]
        };
    }
    let twins = twins! {
        add try_add<Heat>();
        add_default try_add_default<Mass>();
        insert try_insert(Heat(1));
        remove try_remove<Stun>();
        clone_entity try_clone_entity();
        clone_tree try_clone_tree();
        set_parent try_set_parent(Entity::NONE);
        mark_dirty try_mark_dirty();
        set_enabled try_set_enabled(false);
        set_component_enabled try_set_component_enabled<Stun>(false);
        add_isotope try_add_isotope<Ammo>(1);
        insert_isotope try_insert_isotope(1, Ammo(1));
        remove_isotope try_remove_isotope<Ammo>(0);
    };
    for (plain, twin, name) in twins {
        let outcome = |verb: Verb, dies: bool| {
            let mut world = World::new();
            let bearer = world.spawn(Stun(1));
            world.isotopes_mut::<Ammo>().add(bearer, 0).unwrap();
            let result = world.run(|mut commands: Commands| {
                if dies {
                    commands.despawn(bearer);
                }
                verb(&mut commands, bearer);
            });
            (result, world.checksum())
        };
        assert_mentions(outcome(plain, true).0.unwrap_err(), &[&format!("use `{name}`")]);
        assert_eq!(outcome(twin, true), (Ok(()), World::new().checksum()));
        assert_eq!(outcome(twin, false), outcome(plain, false));
    }
}

#[test]
fn a_name_that_repeats_is_numbered() {
    fn fail() -> Result<(), &'static str> {
        Err("no")
    }

    let mut schedule = Schedule::new();
    schedule.add(fail.named("hurt")).add(fail.named("heal")).add(fail.named("hurt"));
    let error = schedule.run(&mut World::new()).unwrap_err();
    let names = Vec::from_iter(error.failures().iter().map(|failure| failure.system()));
    assert_eq!(names, ["hurt", "heal", "hurt #2"]);
}
