//! Which parameters conflict, within a system and between two.

use vixen_ecs::prelude::*;

use crate::support::components::*;
use crate::support::{assert_mentions, panic_message};

struct Clock;

/// For each pair of parameters: the type that they contest, or else `None`.
macro_rules! check_pairs {
    ($($first:ty, $second:ty => $contested:expr;)*) => {$({
        fn both(_: $first, _: $second) {}
        fn first(_: $first) {}
        fn second(_: $second) {}

        let pair = stringify!($first, $second);
        let conflict = Schedule::new().add_system(first).add_system(second).conflict("first", "second").unwrap();
        match $contested {
            Some(name) => {
                assert_mentions(conflict.expect(pair), &[name]);
                assert_mentions(panic_message(|| Schedule::new().add_system(both)), &["both", name]);
                assert_mentions(panic_message(|| World::new().run(both)), &["both", name]);
            }
            None => {
                assert_eq!(conflict, None, "{pair}");
                _ = Schedule::new().add_system(both);
            }
        }
    })*};
}

#[test]
fn a_write_beside_another_use_is_refused_with_the_names() {
    check_pairs! {
        Query<&mut Mass>, Query<&Mass> => Some("Mass");
        Query<Mut<Heat>>, Query<Option<&Heat>> => Some("Heat");
        Query<&mut Heat>, Query<Entity, Changed<Heat>> => Some("Heat");
        Query<&mut Mass, With<Frozen>>, Query<&Mass, With<Heat>> => Some("Mass");
        Query<&mut Mass, With<Frozen>>, Query<&Mass, (Without<Frozen>, IncludeDisabled)> => Some("Mass");
        Query<&mut Mass, (With<Frozen>, IncludeDisabled)>, Query<&Mass, Without<Frozen>> => Some("Mass");
        ResMut<Clock>, Res<Clock> => Some("Clock");
        Option<ResMut<Clock>>, ResMut<Clock> => Some("Clock");
        IsotopeWriter<Ammo>, Isotopes<Ammo> => Some("Ammo");
    }
    let twice = |_: Commands, _: Commands| {};
    assert_mentions(panic_message(|| Schedule::new().add_system(twice)), &["Commands", "once"]);
}

#[test]
fn reads_and_disjoint_writes_are_allowed() {
    check_pairs! {
        Query<&Mass>, Query<&Mass> => None;
        Query<&mut Mass>, Query<&mut Heat, With<Mass>> => None;
        Query<&mut Mass, With<Frozen>>, Query<&mut Mass, Without<Frozen>> => None;
        Query<(&mut Mass, &Stun)>, Query<&mut Mass, Without<Stun>> => None;
        Res<Clock>, Res<Clock> => None;
        ResMut<Mass>, Query<&mut Mass> => None;
        Isotopes<Ammo>, Isotopes<Ammo> => None;
        Local<u32>, Local<u32> => None;
        Commands, Query<&mut Mass> => None;
    }
}

#[test]
fn a_schedule_prints_its_stages_and_what_each_system_waits_for() {
    fn warm(_: Query<&mut Heat>) {}
    fn show(_: Query<&Heat>) {}
    fn weigh(_: Query<&Mass>) {}
    fn save(_: &mut World) {}

    let schedule =
        Schedule::new().add_system(warm).add_system(show).add_system(weigh).add_system(save);
    let here = std::any::type_name_of_val(&warm).trim_end_matches("warm");
    let printed = schedule.to_string().replace(here, "").replace("ecs::support::components::", "");
    let expected = "\
stage 1
  warm
  weigh
stage 2
  show
    after warm: both use `Heat`, and one writes it
stage 3
  save
    after show: one takes `&mut World`
";
    assert_eq!(printed, expected);
}

#[test]
fn a_misspelt_system_is_not_taken_for_one_without_conflicts() {
    fn bleed(_: Commands) {}

    let conflict = Schedule::new().add_system(bleed).conflict("bleed", "bleeed");
    crate::support::assert_refused(
        conflict,
        vixen_ecs::ErrorKind::UnknownName,
        &["`bleeed`", "mean `bleed`"],
    );
}

#[test]
fn the_advice_fits_the_parameters_that_conflict() {
    let refusal = panic_message(|| World::new().run(|_: Commands, _: Commands| {}));
    assert!(refusal.contains("take it once") && !refusal.contains("Without"), "{refusal}");
    let apart =
        |_: Query<&mut Mass, With<Frozen>>, _: Query<&Mass, (Without<Frozen>, IncludeDisabled)>| {};
    assert_mentions(panic_message(|| World::new().run(apart)), &["Mass", "`IncludeDisabled`"]);
}
