//! Values that are larger than a thread's stack has room for.

use bytemuck::Zeroable;
use vixen_ecs::prelude::*;
use vixen_scene::{Scene, SceneFile};

use crate::components::*;

type Tiles = [u8; 512 << 10];

#[derive(Clone, Zeroable, Reflect)]
struct Region {
    tiles: Tiles,
}

#[derive(Clone, Copy, Zeroable, Reflect)]
#[repr(u8)]
#[expect(clippy::large_enum_variant)]
enum Layer {
    Empty = 0,
    Flat(u8),
    Solid(Tiles),
}

#[derive(Clone, Zeroable, Component)]
struct Landscape {
    chunks: List<Tiles>,
    continents: List<[Tiles; 6]>,
    regions: List<Region>,
    pairs: List<(u8, Tiles)>,
    spares: List<Opt<Tiles>>,
    layers: List<Layer>,
}

#[derive(Clone, Zeroable, Component)]
struct Island {
    height: u8,
    tiles: Tiles,
}

fn on_a_small_stack(job: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(2 << 20).spawn(job).unwrap().join().unwrap();
}

#[test]
fn they_are_loaded_and_edited() {
    on_a_small_stack(|| {
        let text = one(
            "Landscape: (chunks: [[7]], continents: [()], regions: [()], pairs: [(1)], spares: [Some(()), None], layers: [Solid]), Island: ()",
        );
        let mut world = World::new();
        let entity = Scene::from_ron(&text).unwrap().spawn(&mut world).entities()[0];
        let two = || Value::List(vec![Value::List(Vec::new()); 2]);
        world.set_field(entity, "Landscape.chunks[0][1]", 8).unwrap();
        world.set_field(entity, "Landscape.continents", two()).unwrap();
        world.set_field(entity, "Landscape.spares", [None, Some([1])]).unwrap();
        world.set_field(entity, "Landscape.layers[0]", "Flat").unwrap();
        world
            .set_field(entity, "Island", Value::Struct(vec![("height".into(), 3.into())]))
            .unwrap();

        let land = world.get::<Landscape>(entity).unwrap();
        assert_eq!((&land.chunks[0][..3], land.continents.len()), (&[7, 8, 0][..], 2));
        assert!(matches!(land.spares[..], [Opt::None, Opt::Some([1, 0, ..])]));
        assert!(matches!(land.layers[..], [Layer::Flat(0)]));
        assert_eq!(world.get::<Island>(entity).unwrap().height, 3);
    });
}

#[test]
fn they_are_checked_saved_and_cooked() {
    on_a_small_stack(|| {
        let text = one("Landscape: (chunks: [[7]])");
        assert_eq!(SceneFile::from_ron(&text).check().unwrap(), []);
        let cooked = Scene::capture_world(&load(&text).0).unwrap().to_bytes();
        let mut world = World::new();
        let entity = Scene::from_bytes(&cooked).unwrap().spawn(&mut world).entities()[0];
        assert_eq!(world.get::<Landscape>(entity).unwrap().chunks[0][0], 7);
    });
}
