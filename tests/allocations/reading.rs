//! The memory that reading takes, for good files and for bad ones.

use std::ops::Range;

use bytemuck::Zeroable;
use vixen_ecs::prelude::*;
use vixen_scene::{Fill, ReadOptions, Scene, SceneFile, SnapshotBytes};

use crate::counter::{held_after, peak_of};

const HEADER_LEN: usize = 28;
const CHECKSUM: Range<usize> = 12..20;

#[derive(Clone, Zeroable, Component)]
struct Long {
    bytes: List<u8>,
    pairs: List<(u8, u8)>,
    links: List<Entity>,
}

#[derive(Clone, Copy, Zeroable, Component)]
struct Chunk([u8; 65536]);

fn file_of(text: &str, options: ReadOptions) -> SceneFile {
    let path = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&path, text).unwrap();
    SceneFile::read_with(&path, options).unwrap()
}

#[test]
fn one_long_list_is_read_checked_or_refused_within_8_times_its_text() {
    let (usual, tight) = (ReadOptions::new(), ReadOptions::new().max_decoded_size(1000));
    let same = |item: &str| item.repeat(100_000);
    let missing = (0..50_000).map(|n| format!("\"{n}\",")).collect();
    let cases = [
        ("Long", "bytes", same("0,"), usual, true),
        ("Long", "bytes", same("0,"), tight, false),
        ("Long", "bytes", same("x,"), usual, false),
        ("Long", "pairs", same("(0,0),"), usual, true),
        ("Long", "links", same("\"z\","), usual, true),
        ("Long", "links", missing, usual, false),
        ("Unknown", "texts", same("\"a\","), usual.keep_unknown(true), true),
    ];
    for (name, field, items, options, is_valid) in cases {
        let text =
            format!("(entities: [(components: {{{name}: ({field}: [{items}])}}), (id: \"z\")])");
        let file = file_of(&text, options);
        let reading = peak_of(|| assert_eq!(options.from_ron(&text).is_ok(), is_valid));
        let checking = peak_of(|| assert_eq!(file.check().is_ok(), is_valid));
        // The text itself is one of the eight.
        assert!(reading.max(checking) < 7 * text.len(), "{field}: {reading}, {checking}");
    }
}

#[test]
fn fill_gives_up_as_soon_as_the_text_is_too_long() {
    let text = format!("(entities: [{}])", "(components: {Chunk: ()}),".repeat(500));
    let mut file = file_of(&text, ReadOptions::new().max_file_size(1 << 20));
    let loading = peak_of(|| Scene::from_ron(&text).unwrap());
    let filling = peak_of(|| {
        assert!(file.fill(Fill::Zeroes, None).unwrap_err().to_string().contains("1 MiB"));
    });
    assert!(filling < loading + (8 << 20), "{filling}, {loading}");
    assert_eq!(file.text(), text);
}

#[derive(Clone, Copy, Zeroable, Component)]
#[vixen(transient)]
struct Scratch {
    _bytes: [u8; 65536],
}

#[test]
fn snapshot_bytes_that_stand_for_much_memory_are_refused_within_the_limit() {
    const LIMIT: usize = 1 << 20;
    let mut world = World::new();
    world.spawn_zeroed::<Scratch>(500);
    let bytes = world.snapshot().to_bytes().unwrap();
    let options = ReadOptions::new().max_decoded_size(LIMIT as u64);
    let peak = peak_of(|| {
        let error = options.snapshot_from_bytes(&bytes).unwrap_err();
        assert!(error.to_string().contains("max_decoded_size"), "{error}");
    });
    assert!(peak < LIMIT, "{peak}");
}

#[test]
fn no_count_in_snapshot_bytes_takes_more_memory_than_the_limit() {
    const LIMIT: usize = 1 << 20;
    let mut world = World::new();
    let first = world.spawn(Long { bytes: [1, 2].into(), ..Long::zeroed() });
    let second = world.spawn((Long { links: [first].into(), ..Long::zeroed() }, Scratch::zeroed()));
    world.set_parent(second, first).unwrap();
    let original = world.snapshot().to_bytes().unwrap();
    let options = ReadOptions::new().max_decoded_size(LIMIT as u64);
    options.snapshot_from_bytes(&original).unwrap();

    for at in HEADER_LEN..original.len() {
        let mut bytes = original.clone();
        bytes[at] = 0x7F;
        let checksum = xxhash_rust::xxh3::xxh3_64(&bytes[CHECKSUM.end..]);
        bytes[CHECKSUM].copy_from_slice(&checksum.to_le_bytes());
        let peak = peak_of(|| options.snapshot_from_bytes(&bytes));
        assert!(peak < LIMIT, "{peak} with byte {at} changed");
    }
}

#[test]
fn saving_a_game_takes_memory_in_proportion() {
    let peak_for_each = |count: usize| {
        let mut world = World::new();
        world.spawn_zeroed::<Long>(count);
        peak_of(|| Scene::capture_game(&world).unwrap()) / count
    };
    let few = peak_for_each(1 << 12);
    assert!(peak_for_each(1 << 19) <= few);
}

#[test]
fn ids_that_come_and_go_leave_nothing_behind() {
    let held_after_so_many = |count: usize| {
        let mut world = World::new();
        held_after(|| {
            for number in 0..count {
                let entity = world.spawn(());
                vixen_scene::set_id(&mut world, entity, &format!("e{number}")).unwrap();
                world.despawn(entity).unwrap();
            }
        })
    };
    assert!(held_after_so_many(50_000) < 16 << 10);
}
