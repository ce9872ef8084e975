//! What it offers in a file.

use serde_json::{Value, json};

use crate::client::{Client, applied, list, position, texts_of, within};

const SHRINE: &str = r#"(id: "east", prefab: "props/shrine.ron")"#;

fn level(rows: &str) -> String {
    format!("(entities: [\n    {rows}\n])")
}

/// The row that choosing `label` at the `|` gives.
#[track_caller]
fn completed(client: &mut Client, row: &str, label: &str) -> String {
    let items =
        client.ask_at("completion", &level(&format!("{row}\n    {SHRINE},")))["items"].take();
    let item = list(&items).iter().find(|item| item["label"] == label);
    let item = item.unwrap_or_else(|| panic!("{row} has only {:?}", texts_of(&items, "label")));
    let text = applied(&client.text("level.ron"), &[item["textEdit"].clone()]);
    text.lines().nth(1).unwrap().trim().to_owned()
}

#[test]
fn it_completes_each_kind_of_name_in_half_typed_text() {
    let mut client = Client::new();
    #[rustfmt::skip]
    let cases = [
        ("(par|", "parent", r#"(parent: """#),
        (r#"(par|nt: "east"),"#, "parent", r#"(parent: "east"),"#),
        ("(components: {Spa|", "SpawnPoint", "(components: {SpawnPoint: (index: 0)"),
        ("(components: {Light: (kind: Spot, |)}),", "range", "(components: {Light: (kind: Spot, range: 10.0)}),"),
        ("(components: {Light: (unit: Lu|", "Lumen", "(components: {Light: (unit: Lumen"),
        ("(components: {PostProcessVolume: (settings: (saturation: |", "None", "(components: {PostProcessVolume: (settings: (saturation: None"),
        ("(components: {Ammo: {|}}),", "Primary", "(components: {Ammo: {Primary: (rounds: 30)}}),"),
        ("(components: {CarriedBy: {|}}),", "east", r#"(components: {CarriedBy: {"east": ()}}),"#),
        (r#"(id: "b", kind: Bot, components: {Brain: (rival: |)}),"#, "b", r#"(id: "b", kind: Bot, components: {Brain: (rival: "b")}),"#),
        ("(components: {Shot: (shooter: |)}),", "None", "(components: {Shot: (shooter: None)}),"),
        (r#"(parent: "ea|"#, "east", r#"(parent: "east""#),
        (r#"(part: "east/|"),"#, "east/Lamp", r#"(part: "east/Lamp"),"#),
        (r#"(part: "east/Lamp", set: {"Light.|"#, "Light.range", r#"(part: "east/Lamp", set: {"Light.range": 14.0"#),
        (r#"(set: {"|": 1}, prefab: "props/lamp.ron"),"#, "Light.colour.y", r#"(set: {"Light.colour.y": 1}, prefab: "props/lamp.ron"),"#),
        (r#"(part: "east/Lamp", set: {"Light.kind": |}),"#, "Spot", r#"(part: "east/Lamp", set: {"Light.kind": Spot}),"#),
        (r#"(part: "east/Lamp", remove: [|]),"#, "VfxEmitter", r#"(part: "east/Lamp", remove: [VfxEmitter]),"#),
        (r#"(prefab: "props/l|"),"#, "props/lamp.ron", r#"(prefab: "props/lamp.ron"),"#),
        ("(kind: |),", "Bot", "(kind: Bot),"),
    ];
    for (row, label, expected) in cases {
        assert_eq!(completed(&mut client, row, label), expected);
    }
    let light = completed(&mut client, "(components: {|}),", "Light");
    assert!(light.contains("kind: Point") && light.contains("range: 10.0, radius: 0.0"), "{light}");
    assert_eq!(client.check("level.ron", &level(&light)), json!([]));

    let keys = client.ask_at("completion", &level(r#"(id: "a", |, kind: Bot)"#));
    assert!(!texts_of(&keys["items"], "label").iter().any(|label| ["id", "kind"].contains(label)));
    let rivals =
        level(&format!(r#"{SHRINE}, (id: "b", kind: Bot, components: {{Brain: (rival: "|")}})"#));
    assert_eq!(texts_of(&client.ask_at("completion", &rivals)["items"], "label"), ["b"]);
    assert!(client.ask_at("completion", &level("( // |\n)")).is_null());
    assert!(client.ask_at("completion", "(volume: 3, |)").is_null());
}

#[test]
fn a_hover_has_the_docs_the_type_and_where_the_value_comes_from() {
    let mut client = Client::new();
    let mut hover = |row: &str| {
        let hover = client.ask_at("hover", &level(&format!("{SHRINE},\n{row},\n(broken: ]")));
        hover["contents"]["value"].as_str().unwrap().to_owned()
    };
    let range = hover("(components: {Light: (ran|ge: 3)})");
    assert!(
        ["range: f32", "How far it reaches", "Light.range = 3.0", "level.ron:3: gives"]
            .iter()
            .all(|part| range.contains(part)),
        "{range}"
    );
    let colour = hover(r#"(part: "east/Lamp", set: {"Light.col|our": (1, 2)})"#);
    assert!(colour.contains("colour: Vec3") && colour.contains("(1.0, 2.0, 0.0)"), "{colour}");
    assert!(hover("(components: {Light: (kind: Sp|ot)})").contains("In a cone."));
    assert!(hover("(kind: B|ot)").contains("requires Transform"));
    assert!(hover("(dis|abled: true)").contains("switched off"));
}

#[test]
fn hints_show_omitted_defaults_and_what_an_override_replaces() {
    let mut client = Client::new();
    let text = level(
        r#"(components: {Light: (kind: Spot, colour: (1, 1, 1), intensity: 2)}),
        (prefab: "props/lamp.ron", set: {"Light.range": 2}),"#,
    );
    client.open("level.ron", &text);
    let mut params = client.params("level.ron", 0);
    params["range"]["end"] = position(&text, text.len());
    let hints = client.ask("textDocument/inlayHint", params);
    let as_edit = |hint: &Value| json!({"range": {"start": hint["position"], "end": hint["position"]}, "newText": format!("<{}>", hint["label"].as_str().unwrap())});
    let shown = applied(&text, &Vec::from_iter(list(&hints).iter().map(as_edit)));
    assert_eq!(
        shown,
        text.replace("intensity: 2", "intensity: 2<range: 0>")
            .replace("\": 2", "\": 2<prefab: 14>")
    );
}

/// The name of the file, and the text there.
fn place(client: &Client, location: &Value) -> String {
    let name = client.name(location["uri"].as_str().unwrap());
    format!("{name}: {}", within(&client.text(&name), &location["range"]))
}

#[test]
fn it_goes_to_an_id_a_prefab_a_part_and_the_type() {
    let mut client = Client::new();
    for (row, expected) in [
        (r#"(parent: "ea|st")"#, "level.ron: east"),
        (r#"(part: "ea|st/Roof")"#, "level.ron: east"),
        (r#"(part: "east/Ro|of")"#, "props/shrine.ron: Roof"),
        (r#"(components: {CarriedBy: {"east/La|mp": ()}})"#, "props/shrine.ron: Lamp"),
        (r#"(prefab: "props/la|mp.ron")"#, "props/lamp.ron: "),
    ] {
        let location = client.ask_at("definition", &level(&format!("{SHRINE}, {row}")));
        assert_eq!(place(&client, &location), expected);
    }
    for (method, row, expected) in [
        ("definition", "(components: {Li|ght: ()})", "pub struct Light {"),
        ("definition", "(components: {Light: (ki|nd: Spot)})", "pub struct Light {"),
        ("definition", "(components: {Light: (kind: Sp|ot)})", "pub enum LightKind {"),
        ("typeDefinition", "(components: {Light: (ki|nd: Spot)})", "pub enum LightKind {"),
        ("definition", "(kind: B|ot)", "pub struct Bot {"),
    ] {
        let location = client.ask_at(method, &level(row));
        let source =
            std::fs::read_to_string(&location["uri"].as_str().expect(row)["file://".len()..])
                .unwrap();
        assert_eq!(
            source.lines().nth(location["range"]["start"]["line"].as_u64().unwrap() as usize),
            Some(expected)
        );
    }
}

#[test]
fn references_and_a_rename_cross_the_project_and_its_unsaved_buffers() {
    let mut client = Client::new();
    let shrine = format!("// unsaved\n{}", client.text("props/shrine.ron"));
    client.open("props/shrine.ron", &shrine);
    let text = level(&format!(
        r#"{SHRINE}, (parent: "east/La|mp", components: {{VfxEmitter: (effect: "east/Lamp")}}),"#
    ));
    let references = client.ask_at("references", &text);
    let places = Vec::from_iter(list(&references).iter().map(|location| place(&client, location)));
    assert_eq!(places, ["courtyard.ron: Lamp", "level.ron: Lamp", "props/shrine.ron: Lamp"]);
    assert_eq!(client.ask_at("prepareRename", &text)["placeholder"], "Lamp");

    let changes = client.ask_at("rename", &text)["changes"].take();
    let new = |name| applied(&client.text(name), list(&changes[client.uri(name)]));
    assert_eq!(new("level.ron"), text.replace("La|mp", "renamed"));
    assert_eq!(new("props/shrine.ron"), shrine.replace(r#""Lamp""#, r#""renamed""#));
    assert!(new("courtyard.ron").contains("Shrine/renamed"));

    let mut params = client.params("level.ron", text.find('|').unwrap());
    params["newName"] = json!("Roof");
    assert!(
        client.request("textDocument/rename", params)["error"]["message"]
            .as_str()
            .unwrap()
            .contains("another entity has the id")
    );
}

#[test]
fn an_id_with_an_escape_names_its_part() {
    let text = level(&format!(r#"{SHRINE}, (parent: "east/L|\u{{61}}mp"),"#));
    assert_eq!(Client::new().ask_at("prepareRename", &text)["placeholder"], "Lamp");
}

#[test]
fn a_fault_before_the_list_is_reported_and_a_rename_that_it_stops_names_its_file() {
    let mut client = Client::new();
    let shrine = client.text("props/shrine.ron").replace(r#""Lamp""#, r#""La|mp""#);
    let offset = client.open("props/shrine.ron", &shrine);
    for start in ["(entities [", "(version: \"3, entities: ["] {
        let text = format!(r#"{start}{SHRINE}, (parent: "east/Lamp")])"#);
        assert!(!list(&client.check("level.ron", &text)).is_empty(), "{start}");
        let response =
            client.request("textDocument/rename", client.params("props/shrine.ron", offset));
        assert!(response["error"]["message"].as_str().expect(start).contains("level.ron:1"));
    }
}

#[test]
fn a_completion_in_an_open_text_leaves_the_next_texts_quote() {
    let row = r#"(part: "east/Lamp", set: {"Li| "Light.range": 1})"#;
    let completed = completed(&mut Client::new(), row, "Light.intensity");
    assert!(completed.contains(r#" "Light.range": 1}"#), "{completed}");
}

#[test]
fn the_outline_has_the_rows_after_a_broken_one() {
    let symbols = Client::new().ask_at("documentSymbol", &level("(id: \"a\", components: {Light: (\n    (components: {Flag: ()}),\n    (part: \"a/b\"),"));
    assert_eq!(texts_of(&symbols, "name"), ["a", "entity 2", "a/b"]);
    assert_eq!(texts_of(&symbols[1]["children"], "name"), ["Flag"]);
}

#[test]
fn each_fix_makes_its_edit() {
    let mut client = Client::new();
    #[rustfmt::skip]
    let cases = [
        ("(components: {Spawn|Piont: ()})", "Change to SpawnPoint", "(components: {SpawnPoint: ()})"),
        (r#"(parent: "ea|ts")"#, "Change to east", r#"(parent: "east")"#),
        (r#"(part: "east/Lamp", set: {"Light.ran|g": 1})"#, "Change to range", r#"(part: "east/Lamp", set: {"Light.range": 1})"#),
        (r#"(prefab: "props/la|pm.ron")"#, "Change to lamp.ron", r#"(prefab: "props/lamp.ron")"#),
        ("(components: {Health: (|)}), (components: {Health: ()})", "Fill Health with zeroes", "(components: {Health: (current: 0.0, maximum: 0.0)}), (components: {Health: ()})"),
        ("(components: {Hea|lth: (current: 1)})", "Fill Health with defaults", "(components: {Health: (current: 1, maximum: 100.0)})"),
        ("(components: {Health: (cur|rent: 1)})", "Write 100.0 for Health.maximum", "(components: {Health: (current: 1, maximum: 100.0)})"),
        (r#"(part: "east/Lamp", components: {Li|ght: (range: 2)})"#, "Move the fields of Light into `set`", r#"(part: "east/Lamp", set: {"Light.range": 2})"#),
        (r#"(prefab: "props/lamp.ron", set: {"Light.ra|nge": 2, "Light.radius": 1})"#, "Revert Light.range to the prefab", r#"(prefab: "props/lamp.ron", set: {"Light.radius": 1})"#),
    ];
    for (row, title, expected) in cases {
        let actions = client.ask_at("codeAction", &level(&format!("{SHRINE}, {row}")));
        let action = list(&actions).iter().find(|action| action["title"] == title);
        let action =
            action.unwrap_or_else(|| panic!("{row} has only {:?}", texts_of(&actions, "title")));
        let new = applied(
            &client.text("level.ron"),
            list(&action["edit"]["changes"][client.uri("level.ron")]),
        );
        assert_eq!(new, level(&format!("{SHRINE}, {expected}")));
    }
}
