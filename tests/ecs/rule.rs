//! The rule: a default is used only where it is asked for by name.

use bytemuck::Zeroable;
use vixen_ecs::prelude::*;
use vixen_ecs::{ErrorKind, registry};

use crate::support::components::{DEFAULT_MASS, Frozen, Mass};
use crate::support::{assert_refused, panic_message};

const SPRUNG: &str = "`default_value` was consulted";

macro_rules! traps {
    ($($(#[$attribute:meta])* $name:ident),*) => {$(
        #[derive(Clone, Debug, PartialEq, Zeroable, Component)]
        $(#[$attribute])*
        struct $name(u32);

        impl Default for $name {
            fn default() -> Self {
                panic!("`Default` was consulted")
            }
        }

        impl DefaultComponent for $name {
            fn default_value() -> Self {
                panic!("{SPRUNG}")
            }
        }
    )*};
}

traps!(
    Trap,
    #[vixen(sparse)]
    SparseTrap,
    #[vixen(isotope = u8)]
    KeyedTrap
);

#[derive(Kind)]
struct Unmarked {
    trap: Trap,
    sparse: Option<SparseTrap>,
}

#[derive(Kind)]
struct Marked {
    #[vixen(default)]
    trap: Trap,
}

type Traps = (Trap, SparseTrap);

#[test]
fn every_other_path_gives_zeroes_and_consults_no_default() {
    let mut world = World::new();
    let [added, queued, cloned] = [(); 3].map(|()| world.spawn(()));
    world.add::<Traps>(added).unwrap();
    world.spawn_zeroed::<Traps>(2);
    world.spawn(Frozen);
    world.add_all::<Traps, With<Frozen>>();
    world.spawn_kind::<Unmarked>(SparseTrap(0));
    world.spawn_kind::<Marked>(Trap(0));
    world.insert(cloned, (Trap(0), SparseTrap(0))).unwrap();
    world.isotopes_mut::<KeyedTrap>().add(cloned, 1).unwrap();
    world.isotopes_mut::<KeyedTrap>().get_or_add(cloned, 2).unwrap();
    let twin = world.clone_entity(cloned).unwrap();
    let queue = |mut commands: Commands| {
        commands.add::<Traps>(queued);
        commands.add_isotope::<KeyedTrap>(twin, 3);
        commands.spawn_zeroed::<Traps>(1);
        commands.spawn_kind::<Unmarked>(());
    };
    world.run(queue).unwrap();
    world.set_field(added, "Trap", 0).unwrap();
    assert!(world.addable(added).iter().any(|info| info.name() == "KeyedTrap"));
    assert!(registry().get("Trap").unwrap().has_default());
    assert_eq!(registry().get("Trap").unwrap().zero_value(), Value::Integer(0));

    let mut restored = World::new();
    restored.restore(&world.snapshot());
    assert_eq!(restored.checksum(), world.checksum());
    assert_eq!(Vec::from_iter(restored.query::<&Trap>()), [&Trap(0); 11]);
    assert_eq!(Vec::from_iter(restored.query::<&SparseTrap>()), [&SparseTrap(0); 9]);
    let keyed = restored.isotopes::<KeyedTrap>().of(twin).map(|(key, trap)| (key, trap.0));
    assert!(keyed.eq([(1, 0), (2, 0), (3, 0)]));
    assert_eq!(restored.remove_all::<Traps, ()>(), 8);
    restored.clear();
}

#[test]
fn the_paths_that_ask_for_a_default_consult_the_declared_one() {
    let paths: [fn(&mut World, Entity); 8] = [
        |world, entity| _ = world.add_default::<Trap>(entity),
        |world, entity| _ = world.add_default::<SparseTrap>(entity),
        |world, entity| _ = world.isotopes_mut::<KeyedTrap>().add_default(entity, 1),
        |world, entity| _ = world.add_fresh(entity, "Trap"),
        |world, entity| _ = world.add_fresh(entity, "KeyedTrap[1]"),
        |world, _| _ = world.spawn_kind::<Marked>(()),
        |world, entity| _ = world.run(|mut queue: Commands| queue.add_default::<Trap>(entity)),
        |world, entity| {
            _ = world.run(|mut queue: Commands| queue.add_default_isotope::<KeyedTrap>(entity, 1));
        },
    ];
    for path in paths {
        let mut world = World::new();
        let entity = world.spawn(());
        assert_eq!(panic_message(|| path(&mut world, entity)), SPRUNG);
    }
}

#[test]
fn adding_what_is_present_keeps_its_value_and_consults_no_default() {
    let mut world = World::new();
    let entity = world.spawn(Trap(5));
    let results = [
        world.add::<Trap>(entity),
        world.add_default::<Trap>(entity),
        world.add_fresh(entity, "Trap"),
    ];
    for result in results {
        assert_refused(result, ErrorKind::AlreadyPresent, &["Trap", &entity.to_string()]);
    }
    assert_eq!(world.add_all::<Trap, ()>(), 0);
    assert_eq!(world.get(entity), Some(&Trap(5)));
}

#[test]
fn add_fresh_gives_the_declared_default_or_else_zeroes_and_never_default() {
    #[derive(Clone, Debug, PartialEq, Zeroable, Component)]
    struct Undeclared(u32);

    impl Default for Undeclared {
        fn default() -> Self {
            Self(9)
        }
    }

    let mut world = World::new();
    let entity = world.spawn(());
    world.add_fresh(entity, "Mass").unwrap();
    world.add_fresh(entity, "Undeclared").unwrap();
    assert_eq!(world.remove(entity), Ok((Mass(DEFAULT_MASS), Undeclared(0))));
}
