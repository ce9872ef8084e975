//! What a name stands for, and what its value is.

use gen_lsp_types::{Hover, MarkupContent, MarkupKind, TextDocumentPositionParams};
use vixen_ecs::{ComponentInfo, registry};

use super::excerpt::Extract;
use super::meaning::{Cursor, Meaning, Slot};
use super::workspace::{OpenFile, Workspace};
use crate::Explanation;

/// A value is cut after so many bytes.
const LONGEST_VALUE: usize = 2_000;

pub(super) fn markdown(value: String) -> MarkupContent {
    MarkupContent { kind: MarkupKind::Markdown, value }
}

/// Its fence is longer than any run of backticks in the text, so the text stays text.
fn code(language: &str, text: &str) -> String {
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{text}\n{fence}")
}

pub(super) fn docs_of_key(key: &str) -> Option<&'static str> {
    Some(match key {
        "entities" => {
            "The rows of the scene. Each is an entity, an instance of a prefab, or a part of one."
        }
        "version" => "That of the format. An edit never changes it.",
        "revision" => "The game's own number, for its migrations.",
        "resources" => "A map from the names of resources to their values.",
        "order" => "A save game's order of queries.",
        "id" => "A text that is unique in the file. References name the entity by it.",
        "parent" => "The id of its parent. Siblings keep the order of the file.",
        "kind" => {
            "The name of its kind. A component that the kind requires is zero unless it is written."
        }
        "disabled" => "Whether the entity is switched off.",
        "disabled_components" => "The names of those of its components that are switched off.",
        "components" => "A map from names to values. What a value omits is zero.",
        "prefab" => "The scene of which this is an instance, by its path from this file.",
        "part" => "The id of the part of an instance that this row changes.",
        "removed" => "Whether the instance lacks this part.",
        "set" => "A map from the paths of fields to values that replace the prefab's.",
        "remove" => "The names of the prefab's components that it lacks.",
        _ => return None,
    })
}

pub(super) fn hover(workspace: &Workspace, at: &TextDocumentPositionParams) -> Option<Hover> {
    let (open, cursor) = workspace.cursor(at)?;
    let atom = cursor.content()?;
    let meaning = cursor.meaning();
    let mut paragraphs = match meaning.slot {
        _ if meaning.component.is_some() => of_value(&meaning, &cursor)?,
        _ if cursor.is_on_a_key && cursor.keys().0.are_of_the_format() => {
            vec![docs_of_key(&atom)?.to_owned()]
        }
        Slot::Kind => vec![code("rust", &atom), requirements(registry().kind(&atom).ok()?)],
        Slot::Name => of_type(registry().get(&atom).ok()?),
        _ => return None,
    };
    if let Some(explanation) = explain(open, cursor.offset, &meaning.path) {
        let text = explanation.to_string();
        let value = explanation.value();
        let shown = &value[..value.floor_char_boundary(LONGEST_VALUE)];
        paragraphs.push(code("ron", &format!("{} = {shown}", meaning.path)));
        let folder = open.project().map(|project| format!("{}/", project.root().display()));
        let givers = text[value.len()..].trim().replace(&folder.unwrap_or_default(), "");
        paragraphs.push(code("text", &givers));
    }
    paragraphs.retain(|paragraph| !paragraph.is_empty());
    let range = cursor.atom.map(|atom| open.text.range(atom));
    Some(Hover { contents: markdown(paragraphs.join("\n\n")).into(), range })
}

pub(super) fn requirements(kind: &ComponentInfo) -> String {
    format!("requires {}", Vec::from_iter(kind.required().map(|ty| ty.name)).join(", "))
}

fn of_type(info: &ComponentInfo) -> Vec<String> {
    vec![code("rust", info.name()), info.type_info().docs().to_owned()]
}

fn of_value(meaning: &Meaning, cursor: &Cursor<'_>) -> Option<Vec<String>> {
    let info = match meaning.slot {
        Slot::Value(info) => info,
        Slot::Keyed(info) => return Some(of_type(info)),
        _ => return None,
    };
    let mut paragraphs = match meaning.field {
        Some((field, _)) => vec![
            code("rust", &format!("{}: {}", field.name(), field.type_info())),
            field.docs().to_owned(),
        ],
        None => of_type(meaning.component?),
    };
    let variant = info.unwrapped().variant(&cursor.content()?).filter(|_| !cursor.is_on_a_key);
    paragraphs.extend(variant.map(|index| info.unwrapped().variants()[index].docs().to_owned()));
    Some(paragraphs)
}

fn explain(open: OpenFile<'_>, offset: usize, path: &str) -> Option<Explanation> {
    let extract = Extract::of(open, &(offset..offset)).filter(|_| !path.is_empty())?;
    let scene = extract.file.load(&extract.file.text, &[]).ok()?;
    let entity = match extract.row_at(offset) {
        Some((row, _)) => Some((*scene.subjects().get(row)?)?),
        None => None,
    };
    extract.file.explain_in(&scene, entity, path).ok()
}
