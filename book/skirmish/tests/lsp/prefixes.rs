//! Every request at every place of texts that are half typed. `VIXEN_PREFIXES` asks for so many times as many.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::Value;
use skirmish::assets::FILES;

use crate::client::{Client, applied, list, position, within};

const METHODS: [&str; 8] = [
    "completion",
    "hover",
    "definition",
    "typeDefinition",
    "references",
    "prepareRename",
    "inlayHint",
    "codeAction",
];
const LONGEST: usize = 1_500;
/// It has what the sample's own files lack.
const BOTS: (&str, &str) = (
    "bots.ron",
    r#"(resources: {Match: (level: "b")}, entities: [
    (id: "b", kind: Bot, components: {Ammo: {Primary: ()}, Brain: (rival: "b"), Helth: ()}),
    (id: "s", prefab: "props/shrine.ron", parent: Some("b"), components: {CarriedBy: {"b": ()}}),
    (part: "s/Lamp", remove: [VfxEmitter], components: {Light: (range: 2)}, set: {"Transform.scale.x": 2}),
])"#,
);

/// What closes the brackets that a prefix leaves open, as an editor would have typed it.
fn closing(prefix: &str) -> String {
    let mut open = Vec::new();
    for character in
        prefix.lines().filter(|line| !line.trim_start().starts_with("//")).flat_map(str::chars)
    {
        match character {
            _ if open.last() == Some(&character) => _ = open.pop(),
            '(' => open.push(')'),
            '[' => open.push(']'),
            '{' => open.push('}'),
            '"' => open.push('"'),
            _ => {}
        }
    }
    open.into_iter().rev().collect()
}

fn error_count(client: &mut Client, name: &str, text: &str) -> usize {
    list(&client.check(name, text)).iter().filter(|diagnostic| diagnostic["severity"] == 1).count()
}

fn try_everything(client: &mut Client, name: &str, text: &str) -> Result<(), TestCaseError> {
    let errors = error_count(client, name, text);
    let mut edited = BTreeSet::new();
    let mut whole = client.params(name, 0);
    whole["range"]["end"] = position(text, text.len());
    for symbol in list(&client.ask("textDocument/documentSymbol", whole.clone())) {
        prop_assert!(
            within(text, &symbol["range"]).contains(within(text, &symbol["selectionRange"]))
        );
    }
    client.ask("textDocument/inlayHint", whole);

    let mut note = |edit: &Value| _ = edited.insert(edit["changes"].to_string());
    for offset in (0..=text.len()).filter(|&offset| text.is_char_boundary(offset)) {
        let params = client.params(name, offset);
        let [completion, .., renamed, _, actions] =
            METHODS.map(|method| client.ask(&format!("textDocument/{method}"), params.clone()));
        for item in list(&completion["items"]) {
            let range = &item["textEdit"]["range"];
            let [start, end] =
                ["start", "end"].map(|side| crate::client::offset(text, &range[side]));
            prop_assert!(
                (start..=end).contains(&offset) && !text[start..end].contains('\n'),
                "{}",
                item
            );
        }
        list(&actions).iter().for_each(|action| note(&action["edit"]));
        if renamed["range"]["start"] == params["position"] {
            let response = client.request("textDocument/rename", params);
            prop_assert_ne!(&response["error"]["code"], -32603, "it has panicked");
            note(&response["result"]);
        }
    }
    for changes in edited {
        let changes: Option<BTreeMap<String, Vec<Value>>> = serde_json::from_str(&changes).unwrap();
        let mut olds = Vec::new();
        for (uri, edits) in changes.unwrap_or_default() {
            let file = client.name(&uri);
            let (file, old) = olds.push_mut((file.clone(), client.text(&file)));
            client.open(file, &applied(old, &edits));
        }
        let new = client.text(name);
        prop_assert!(error_count(client, name, &new) <= errors, "{}\nbecame\n{}", text, new);
        for (file, old) in olds {
            client.open(&file, &old);
        }
    }
    Ok(())
}

fn runner(cases: u32) -> TestRunner {
    let factor = std::env::var("VIXEN_PREFIXES").map_or(1, |factor| factor.parse().unwrap());
    let config = Config { failure_persistence: None, max_shrink_iters: 0, ..Config::default() };
    TestRunner::new(Config { cases: cases * factor, rng_seed: RngSeed::Fixed(1), ..config })
}

fn file_at(index: Index) -> (&'static str, &'static str) {
    *FILES.get(index.index(FILES.len() + 4)).unwrap_or(&BOTS)
}

#[test]
fn no_request_fails_and_no_edit_adds_an_error() {
    let outcome = runner(8).run(&any::<(Index, Index, bool)>(), |(file, length, is_closed)| {
        let (name, text) = file_at(file);
        let prefix = &text[..text.floor_char_boundary(length.index(text.len().min(LONGEST) + 1))];
        let end = if is_closed { closing(prefix) } else { String::new() };
        try_everything(&mut Client::new(), name, &format!("{prefix}{end}"))
    });
    outcome.unwrap_or_else(|why| panic!("{why}"));
    try_everything(&mut Client::new(), BOTS.0, BOTS.1).unwrap_or_else(|why| panic!("{why}"));
}

#[test]
fn the_diagnostics_after_some_keys_are_those_of_a_file_that_is_opened_so() {
    #[rustfmt::skip]
    let pieces = prop::sample::select(vec![
        "", "x", "7", ",", "\"", "(", ")", "]", "//", "/*", "é", "\n", "(),", r#"(id: "b"),"#, r#"(id: "Roof"),"#,
        r#"parent: "s/Lamp","#, r#"parent: "Pillar1","#, r#"(part: "s/Lamp"),"#, r#"(part: "Shrine/Roof", removed: true),"#,
    ]);
    let keys = prop::collection::vec((any::<(Index, bool)>(), 0..3_usize, pieces), 1..4);
    let clients = RefCell::new([Client::new(), Client::new()]);
    let outcome = runner(150).run(&(any::<Index>(), keys), |(file, keys)| {
        let [typist, opener] = &mut *clients.borrow_mut();
        let (name, text) = file_at(file);
        let name = &name.replace(".ron", "-typed.ron");
        let mut text = text.replace("Helth", "Health").replace("\"Transform.scale.x\": 2", "");
        let first = typist.check(name, &text);
        prop_assert!(
            list(&first).iter().all(|diagnostic| diagnostic["severity"] == 2),
            "{}",
            first
        );
        for ((place, is_at_a_bracket), deleted, typed) in keys {
            let mut start = text.floor_char_boundary(place.index(text.len()));
            if is_at_a_bracket {
                start += text[start..]
                    .find("(id")
                    .map_or(0, |bracket| bracket + usize::from(typed.starts_with('p')));
            }
            text.replace_range(
                start..text.ceil_char_boundary(start + deleted * usize::from(!is_at_a_bracket)),
                typed,
            );
            opener.close(name);
            prop_assert_eq!(typist.check(name, &text), opener.check(name, &text), "{}", text);
        }
        Ok(())
    });
    outcome.unwrap_or_else(|why| panic!("{why}"));
}
