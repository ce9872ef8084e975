//! The binary format's own promises.

use vixen_ecs::prelude::*;
use vixen_scene::Scene;

use crate::components::*;

fn refusal(change: impl FnOnce(&mut Vec<u8>)) -> String {
    let mut bytes = Scene::from_ron(SAMPLE).unwrap().to_bytes();
    change(&mut bytes);
    Scene::from_bytes(&bytes).unwrap_err().diagnostics()[0].message().to_owned()
}

#[test]
fn a_damaged_cut_or_newer_file_is_refused_with_the_cause() {
    assert!(refusal(|bytes| bytes[200] ^= 1).contains("checksum does not match"));
    assert!(refusal(|bytes| bytes.push(0)).contains("damaged"));
    assert!(refusal(|bytes| _ = bytes.remove(4)).contains("copied as text"));
    assert!(refusal(|bytes| bytes[8] = 4).contains("version 4, which is newer"));
    for len in [1, 5, 30, 500] {
        assert!(refusal(|bytes| bytes.truncate(len)).contains("cut short"));
    }
}

#[test]
fn a_count_is_checked_against_the_bytes_left() {
    let huge_count = |bytes: &mut Vec<u8>| {
        bytes[28..32].fill(0xFF);
        reseal(bytes);
    };
    assert!(refusal(huge_count).contains("its entities are not valid"));
}

#[test]
fn an_invalid_value_is_refused() {
    // The last bytes of each file are those of its one value.
    let cases: [(&str, usize, &[u8]); 5] = [
        ("Numbers: ()", 10, &[2]),
        ("Numbers: ()", 14, &[0, 0xD8]),
        ("Light: ()", 17, &[9]),
        ("Light: ()", 1, &[2]),
        ("Escort: None", 4, &[7]),
    ];
    for (component, from_end, new) in cases {
        let mut bytes = Scene::from_ron(&one(component)).unwrap().to_bytes();
        let at = bytes.len() - from_end;
        bytes[at..at + new.len()].copy_from_slice(new);
        reseal(&mut bytes);
        assert!(
            Scene::from_bytes(&bytes).unwrap_err().to_string().contains("not valid"),
            "{component}"
        );
    }
}

#[test]
fn no_padding_or_pointer_reaches_the_file() {
    let cook = |leftover: u8| {
        let mut world = World::new();
        let entity = world.spawn(Light {
            kind: Beam::Spot { angle: leftover.into(), softness: 1.0 },
            colour: glam::Vec3::ONE,
            flicker: Opt::Some(leftover.into()),
        });
        let light = world.get_mut::<Light>(entity).unwrap();
        (light.kind, light.flicker) = (Beam::Point, Opt::None);
        let mut title = String::with_capacity(leftover.into());
        title.push('a');
        world
            .insert(
                entity,
                Quest { title: title.into(), steps: List::new(), giver: entity, reward: Opt::None },
            )
            .unwrap();
        Scene::capture_world(&world).unwrap().to_bytes()
    };
    assert_eq!(cook(1), cook(200));
}
