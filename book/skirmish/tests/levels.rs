//! Saving real levels through `sync`: the game's own, and any that `SKIRMISH_LEVELS` names.

use std::env;

use skirmish::level::Transform;
use vixen_scene::SceneFile;

#[test]
fn no_edit_changes_no_byte_and_one_number_changes_one_line() {
    let others = env::var_os("SKIRMISH_LEVELS").filter(|paths| !paths.is_empty());
    let others = others.iter().flat_map(env::split_paths);
    for path in others.chain(["levels/courtyard.ron".into()]) {
        let (mut file, mut world) = (SceneFile::read(path).unwrap(), skirmish::game::new_world());
        let text = file.text().to_owned();
        let level = file.scene().unwrap().spawn(&mut world);
        assert_eq!(file.sync(&mut world, level.root()).unwrap(), []);
        assert_eq!(file.text(), text);

        world.get_mut::<Transform>(level.entities()[1]).unwrap().position.y = 7.25;
        file.sync(&mut world, level.root()).unwrap();
        let changed = file.text().lines().zip(text.lines()).filter(|(new, old)| new != old);
        let [(new, old)] = changed.collect::<Vec<_>>()[..] else { panic!("{}", file.text()) };
        assert_eq!(new.replace("7.25", "0"), old);
        assert_eq!(file.text().lines().count(), text.lines().count());
    }
}
