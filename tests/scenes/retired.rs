//! Fields that are gone, and files that must be mended.

use bytemuck::Zeroable;
use vixen_ecs::prelude::*;
use vixen_scene::{Loader, Scene, SceneFile};

use crate::components::*;
use crate::evolution::renamed;

#[derive(Clone, Zeroable, Component)]
struct OldCart {
    horse: Entity,
    load: u8,
    bells: List<Text>,
}

#[derive(Clone, Debug, PartialEq, Zeroable, Reflect)]
#[repr(u8)]
enum Drive {
    #[vixen(retired = "gear")]
    Idle = 0,
    #[vixen(retired = "gear")]
    Engine { power: u8 },
}

#[derive(Clone, Debug, PartialEq, Zeroable, Component)]
#[vixen(retired = "horse", retired = "bells")]
struct NewCart {
    load: u8,
    drive: Drive,
}

#[test]
fn a_retired_field_is_read_dropped_and_never_written() {
    let mut world = World::new();
    let horse = world.spawn(());
    world.spawn(OldCart { horse, load: 3, bells: ["tin".into()].into() });
    for bytes in renamed(&world, "OldCart", "NewCart") {
        let scene = Scene::from_bytes(&bytes).unwrap();
        assert!(
            scene.to_ron().contains("NewCart: (load: 3, drive: Idle),")
                && scene.warnings().is_empty()
        );
    }
}

#[test]
fn upgrade_takes_retired_fields_out_and_nothing_else() {
    let mut file = SceneFile::from_ron(&one(
        "NewCart: (/* full */ load: 0x3, horse: \"gone\", drive: Engine(gear: 1, power: 2))",
    ));
    assert_eq!((file.upgrade(), file.upgrade()), (Ok(true), Ok(false)));
    assert_eq!(file.text(), one("NewCart: (/* full */ load: 0x3, drive: Engine(power: 2))"));
    assert!(Scene::from_ron(&one("NewCart: (drive: Idle(gear: 1))")).is_ok());
}

#[test]
fn an_override_of_a_retired_field_is_dropped() {
    let level =
        r#"(entities: [(prefab: "a.ron", set: {"NewCart.bells[0]": 1, "NewCart.load": 2})])"#;
    let mut loader = Loader::from_fn(move |path| {
        Ok(if path == "a.ron" { one("NewCart: ()") } else { level.into() }.into())
    });
    assert!(loader.load("level.ron").unwrap().to_ron().contains("load: 2"));
}

#[test]
fn set_and_remove_mend_a_file_one_error_at_a_time() {
    let mut file =
        SceneFile::from_ron(&one("Health: (current: \"x\", armour: 1), Speed: true, Lost: 1"));
    let error = file.set("e", "Health.maximum", "many").unwrap_err();
    assert!(error.to_string().contains("expected a number"), "{error}");
    file.set("e", "Health.current", "2").unwrap();
    file.remove("e", "Health.armour").unwrap();
    file.remove("e", "Speed").unwrap();
    file.remove("e", "Lost").unwrap();
    assert_eq!(file.scene().unwrap(), Scene::from_ron(&one("Health: (current: 2)")).unwrap());
}
