//! Damaged files never panic, and whatever is accepted reaches a fixed point.
//!
//! `VIXEN_MUTATIONS` sets how many cases each test tries.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use vixen_ecs::prelude::*;
use vixen_scene::{Fill, ReadOptions, Scene, SceneFile};

use crate::components::*;

const OPTIONS: ReadOptions = ReadOptions::new().keep_unknown(true);

const TOKENS: &[&str] = &[
    "(",
    ")",
    "[",
    "]",
    "{",
    "}",
    ",",
    ":",
    "\"",
    "'",
    "\\",
    "/*",
    "*/",
    "//",
    "\n",
    "\r",
    " ",
    "\u{2028}",
    "é",
    "r#",
    "r#\"",
    "b",
    "#![",
    "-",
    "+",
    ".",
    "..",
    "_",
    "0x",
    "1e9",
    "9",
    "u8",
    "inf",
    "NaN",
    "None",
    "Some",
    "Some(",
    "()",
    "true",
    "\"boss\"",
    "Speed",
    "Idle,",
    "id: \"x\",",
    "(),",
    "X",
];

#[derive(Clone, Debug)]
enum Mutation {
    Replace(Index, usize, Vec<u8>),
    Copy(Index, usize, Index),
    Cut(Index),
}

fn mutations(
    replacement: impl Strategy<Value = (usize, Vec<u8>)>,
) -> impl Strategy<Value = Vec<Mutation>> {
    let mutation = prop_oneof![
        20 => (any::<Index>(), replacement).prop_map(|(at, (len, new))| Mutation::Replace(at, len, new)),
        3 => (any::<Index>(), 1..40_usize, any::<Index>()).prop_map(|(from, len, to)| Mutation::Copy(from, len, to)),
        1 => any::<Index>().prop_map(Mutation::Cut),
    ];
    vec(mutation, 1..3)
}

fn mutate(mut bytes: Vec<u8>, mutations: Vec<Mutation>) -> Vec<u8> {
    for mutation in mutations {
        let end = bytes.len();
        let span = |at: Index, len| at.index(end + 1)..end.min(at.index(end + 1) + len);
        match mutation {
            Mutation::Replace(at, len, new) => _ = bytes.splice(span(at, len), new),
            Mutation::Copy(from, len, to) => {
                let copied = bytes[span(from, len)].to_vec();
                bytes.splice(span(to, 0), copied);
            }
            Mutation::Cut(at) => bytes.truncate(at.index(end + 1)),
        }
    }
    bytes
}

fn assert_settles(bytes: &[u8]) {
    let scene = match OPTIONS.from_bytes(bytes) {
        Ok(scene) => scene,
        Err(error) => return assert!(error.to_string().starts_with("error: ")),
    };
    let (text, mut world) = (scene.to_ron(), World::new());
    let root = scene.spawn(&mut world).root();
    assert_eq!(Scene::capture(&world, root).unwrap().to_ron(), text);
    assert_eq!(OPTIONS.from_ron(&text).unwrap().to_ron(), text);
    assert_eq!(OPTIONS.from_bytes(&scene.to_bytes()).unwrap().to_ron(), text);
    if let Ok(source) = str::from_utf8(bytes) {
        let mut file = SceneFile::from_ron(source);
        file.fill(Fill::Zeroes, None).unwrap();
        assert_eq!(OPTIONS.from_ron(file.text()).unwrap().to_ron(), text);
        assert_eq!(file.fill(Fill::Defaults, None).unwrap(), 0);
    }
}

fn cases() -> u32 {
    std::env::var("VIXEN_MUTATIONS").map_or(2_000, |cases| cases.parse().unwrap())
}

proptest! {
    #![proptest_config(seeded(cases()))]

    #[test]
    fn damaged_text(mutations in mutations((0..16_usize, prop_oneof![Just(""), select(TOKENS)].prop_map(Vec::from)))) {
        let compact: Vec<_> = SAMPLE.lines().map(str::trim).collect();
        assert_settles(&mutate(compact.join("\n").into(), mutations));
    }

    #[test]
    fn damaged_binary(mutations in mutations(prop_oneof![0..3_u8, any::<u8>(), Just(0xFF)].prop_map(|byte| (1, vec![byte])))) {
        let mut bytes = mutate(include_bytes!("../samples/version-1.bin").to_vec(), mutations);
        reseal(&mut bytes);
        assert_settles(&bytes);
    }
}
