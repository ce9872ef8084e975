//! The memory that reading takes, for good files and for bad ones.

use std::collections::BTreeMap;
use std::ops::Range;

use bytemuck::Zeroable;
use vixen_ecs::Foreign;
use vixen_ecs::prelude::*;
use vixen_scene::{Fill, Loader, ReadOptions, Scene, SceneFile, SnapshotBytes};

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

/// A loader of `0.ron`, which has these rows, and of `1.ron` and on, each a variant of the one before.
fn variants_of(rows: String) -> Loader {
    Loader::from_fn(move |path| {
        let rows = match path.trim_end_matches(".ron").parse::<u32>().unwrap() {
            0 => rows.clone(),
            own => format!(
                r#"(id: "top", prefab: "{}.ron"), (part: "top/{own}", disabled: true)"#,
                own - 1
            ),
        };
        Ok(format!("(entities: [{rows}])").into())
    })
}

#[test]
fn a_large_scene_is_not_held_once_for_each_variant_before_it() {
    let child =
        |id| format!(r#", (id: "{id}", parent: "top", components: {{Long: (bytes: [1, 2])}})"#);
    let rows = format!(r#"(id: "top"){}"#, (0..2000).map(child).collect::<String>());
    let peak = |path| peak_of(|| variants_of(rows.clone()).load(path).unwrap());
    assert!(peak("40.ron") < 2 * peak("2.ron"), "{}, {}", peak("40.ron"), peak("2.ron"));

    let mut loader = variants_of(rows.clone());
    for path in ["40.ron", "20.ron", "39.ron", "41.ron"] {
        assert_eq!(loader.load(path).unwrap(), variants_of(rows.clone()).load(path).unwrap());
    }
    assert_eq!(loader.load("20.ron").unwrap().to_ron().matches("disabled: true").count(), 20);
}

#[test]
fn prefabs_that_are_too_large_together_are_refused_before_they_are_decoded() {
    let chunks = r#", (parent: "top", components: {Chunk: ()})"#.repeat(2048);
    let prefab = format!(r#"(entities: [(id: "top"){chunks}])"#);
    let instances: String = (0..40).map(|name| format!(r#"(prefab: "{name}.ron"),"#)).collect();
    let level = format!("(entities: [{instances}])");
    let mut loader = Loader::from_fn(move |path| {
        Ok(if path == "level.ron" { &level } else { &prefab }.clone().into())
    });
    let peak = peak_of(|| {
        let error = loader.load("level.ron").unwrap_err();
        assert!(error.to_string().contains("max_decoded_size"), "{error}");
    });
    assert!(peak < 256 << 20, "{peak}");
}

type Page = [[u64; 32]; 32];

#[derive(Clone, Zeroable, Component)]
struct Pages {
    listed: Foreign<Vec<Vec<Option<Page>>>>,
    numbered: Foreign<BTreeMap<u32, Option<Page>>>,
}

#[test]
fn a_foreign_value_counts_as_what_it_decodes_to() {
    let scene = |field: String| format!("(entities: [(components: {{Pages: ({field})}})])");
    let listed = |count| format!("[{}],", "None,".repeat(1000)).repeat(count);
    let numbered: String = (0..300_000).map(|key| format!("{key}: None,")).collect();
    for field in [format!("listed: [{}]", listed(300)), format!("numbered: {{{numbered}}}")] {
        let peak = peak_of(|| {
            let error = Scene::from_ron(&scene(field)).unwrap_err();
            assert!(error.to_string().contains("max_decoded_size"), "{error}");
        });
        assert!(peak < 128 << 20, "{peak}");
    }

    let large = Scene::from_ron(&scene(format!("listed: [{}]", listed(3)))).unwrap();
    assert_eq!(large.to_ron().matches("None,").count(), 3 * 999);
    let error =
        ReadOptions::new().max_decoded_size(20 << 20).from_bytes(&large.to_bytes()).unwrap_err();
    assert!(error.to_string().contains("max_decoded_size"), "{error}");
}
