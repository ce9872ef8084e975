//! From a name to what it stands for, and to all its uses in the project.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use gen_lsp_types::{
    Location, Position, PrepareRenamePlaceholder, Range, ReferenceParams, RenameParams,
    TextDocumentPositionParams, Uri, WorkspaceEdit,
};
use vixen_ecs::registry;

use super::meaning::{Cursor, Keys, Meaning, Slot, is_a_reference, keys_of, walk};
use super::outline::rows_of;
use super::workspace::{OpenFile, Workspace, prefab_of};
use crate::contents::Name;
use crate::diagnostic::{SceneError, Span};
use crate::document::MOST_STEPS_TRIED;
use crate::file::SceneFile;
use crate::file::moving::located;
use crate::resolve::Resolved;
use crate::syntax::sketch::{Level, Step, content, inside, is_text};

/// What a name in a text stands for. Each path is where its file really is.
#[derive(Clone, PartialEq)]
enum Symbol {
    /// By the file that gives it its name, and its id there. For a part that is a prefab.
    Entity(PathBuf, String),
    Prefab(PathBuf),
}

/// Finds the symbols of one file.
struct Finder<'f> {
    file: &'f SceneFile,
    /// By id, the prefab of each row that has one.
    rows: HashMap<String, Option<String>>,
    /// By path, a scene of one instance of each that has been needed.
    prefabs: HashMap<String, Option<Resolved>>,
}

impl<'f> Finder<'f> {
    fn new(file: &'f SceneFile) -> Self {
        let read = |span: Span| content(&file.text[span]).into_owned();
        let rows = rows_of(&file.text).into_iter().rev();
        let rows = rows.filter_map(|row| Some((read(row.id?), row.prefab.map(read)))).collect();
        Self { file, rows, prefabs: HashMap::new() }
    }

    fn entity(&mut self, id: &str) -> Option<Symbol> {
        if self.rows.contains_key(id) {
            return Some(Symbol::Entity(located(self.file.path.as_ref()?)?, id.to_owned()));
        }
        let mut splits = id.match_indices('/').take(MOST_STEPS_TRIED);
        splits.find_map(|(end, _)| self.part(&id[..end], &id[end + 1..]))
    }

    fn part(&mut self, instance: &str, name: &str) -> Option<Symbol> {
        let path = self.rows.get(instance)?.clone()?;
        let scene = self
            .prefabs
            .entry(path)
            .or_insert_with_key(|path| self.file.load_prefab(path, &[]).ok());
        let scene = scene.as_ref()?;
        let has_the_name =
            |&entity: &usize| scene.name_in_instance(entity).is_some_and(|own| **own == *name);
        let (mut prefab, mut position) =
            scene.base((0..scene.contents.len()).find(has_the_name)?)?;
        while prefab.is_part(position) {
            (prefab, position) = prefab.base(position)?;
        }
        Some(Symbol::Entity(
            located(prefab.file.as_ref()?)?,
            prefab.contents.ids[position].as_deref()?.to_owned(),
        ))
    }

    /// Those that an atom names, each with the piece that names it. The id of a part also names its instance.
    fn symbols(&mut self, levels: &[Level], atom: Span, is_key: bool) -> Vec<(Span, Symbol)> {
        let text = &*self.file.text;
        if !is_text(&text[atom.clone()]) {
            return Vec::new();
        }
        let written = inside(text, atom.clone());
        let said = content(&text[atom]);
        let meaning = Meaning::of(text, levels);
        let id = match (keys_of(text, levels).0, meaning.slot) {
            (_, Slot::Prefab) if !is_key => {
                let prefab = self.file.path.as_ref().and_then(|own| prefab_of(own, &said));
                return Vec::from_iter(prefab.map(|prefab| (written, Symbol::Prefab(prefab))));
            }
            (Keys::Of(info), _) if is_key && info.is_relation() => said.to_string(),
            (Keys::Values(key), _) if is_key && is_a_reference(key) => said.to_string(),
            (Keys::Paths, _) if is_key => target_in(&said),
            (_, Slot::Name) => target_in(&said),
            _ if !is_key && meaning.takes_an_id() => said.to_string(),
            _ => return Vec::new(),
        };
        // With an escape in it, its pieces cannot be told apart.
        let offset = text[written.clone()].rfind(&id).map(|offset| written.start + offset);
        let ends = id.match_indices('/').map(|(end, _)| end).take(MOST_STEPS_TRIED);
        let mut symbols = Vec::new();
        let mut start = 0;
        for end in ends.chain([id.len()]) {
            let Some(symbol) = self.entity(&id[..end]) else { continue };
            if self.rows.contains_key(&id[..end]) {
                symbols.clear();
                start = 0;
            }
            symbols.push((
                offset.map_or(written.clone(), |offset| offset + start..offset + end),
                symbol,
            ));
            start = end + 1;
        }
        symbols
    }
}

/// The id in a path such as `Likes[bob].amount`, or else none.
fn target_in(path: &str) -> String {
    match Name::split(path) {
        Ok((Name::Edge(_, id), _)) => id.to_string(),
        _ => String::new(),
    }
}

fn symbol_at(open: OpenFile<'_>, cursor: &Cursor<'_>) -> Option<(Span, Symbol)> {
    let atom = cursor.atom.clone().filter(|atom| is_text(&cursor.text[atom.clone()]))?;
    let mut symbols = Finder::new(open.file()).symbols(cursor.levels(), atom, cursor.is_on_a_key);
    let begun = symbols.iter().take_while(|(span, _)| span.start <= cursor.offset).count();
    symbols.truncate(begun.max(1));
    symbols.pop()
}

fn location_of(workspace: &Workspace, symbol: &Symbol) -> Option<Location> {
    match symbol {
        Symbol::Prefab(file) => workspace.location(file, |_| 0..0),
        Symbol::Entity(file, id) => workspace.location(file, |text| {
            let mut ids = rows_of(text).into_iter().filter_map(|row| row.id);
            ids.find(|own| content(&text[own.clone()]) == *id).map_or(0..0, |own| inside(text, own))
        }),
    }
}

/// The compiler names a file from the root of its workspace, which is somewhere above the scene or the current folder.
fn declaration(open: OpenFile<'_>, (file, line): (&str, u32)) -> Option<Location> {
    let others = [std::env::current_dir(), std::env::current_exe()].map(Result::unwrap_or_default);
    let folders = open.path().ancestors().chain(others.iter().flat_map(|other| other.ancestors()));
    let path = folders.map(|folder: &Path| folder.join(file)).find(|path| path.is_file())?;
    let start = Position::new(line.saturating_sub(1), 0);
    Some(Location::new(Uri::from_file_path(located(&path)?).ok()?, Range::new(start, start)))
}

pub(super) fn definition(
    workspace: &Workspace,
    at: &TextDocumentPositionParams,
) -> Option<Location> {
    let (open, cursor) = workspace.cursor(at)?;
    if let Some((_, symbol)) = symbol_at(open, &cursor) {
        return location_of(workspace, &symbol);
    }
    match cursor.meaning().field {
        Some((_, owner)) if cursor.is_on_a_key && owner.source.is_some() => {
            declaration(open, owner.source?)
        }
        _ => type_definition(workspace, at),
    }
}

/// For a type that is not the game's own, it is the nearest around it that is.
pub(super) fn type_definition(
    workspace: &Workspace,
    at: &TextDocumentPositionParams,
) -> Option<Location> {
    let (open, cursor) = workspace.cursor(at)?;
    let atom = cursor.content()?;
    let meaning = cursor.meaning();
    let own = match meaning.slot {
        Slot::Value(info) => std::iter::successors(Some(info), |info| info.element())
            .find(|info| info.source.is_some()),
        Slot::Kind => {
            let kind = registry().kind(&atom).ok()?.component_type().kind()?;
            return declaration(open, kind.source);
        }
        Slot::Name => Some(registry().get(&atom).ok()?.type_info()),
        _ => None,
    };
    let around =
        [meaning.field.map(|(_, owner)| owner), meaning.component.map(|info| info.type_info())];
    [own].into_iter().chain(around).flatten().find_map(|info| declaration(open, info.source?))
}

pub(super) fn references(
    workspace: &Workspace,
    params: &ReferenceParams,
) -> Result<Option<Vec<Location>>, SceneError> {
    let Some((open, cursor)) = workspace.cursor(&params.text_document_position_params) else {
        return Ok(None);
    };
    let Some((_, wanted)) = symbol_at(open, &cursor) else { return Ok(None) };
    let (Symbol::Entity(home, _) | Symbol::Prefab(home)) = &wanted;
    let mut files = BTreeSet::from([home.clone(), open.path().to_owned()]);
    if workspace.read(home).is_ok_and(|file| file.may_be_a_prefab()) {
        files.extend(open.project()?.users_at_any_depth(home)?);
    }
    let mut found = Vec::new();
    for path in files {
        let Ok(file) = workspace.read(&path) else { continue };
        let spans = uses_in(&file, &wanted);
        workspace.with_text(&path, |uri, text| {
            found
                .extend(spans.into_iter().map(|span| Location::new(uri.clone(), text.range(span))));
        });
    }
    if !params.context.include_declaration {
        let declaration = location_of(workspace, &wanted);
        found.retain(|location| Some(location) != declaration.as_ref());
    }
    Ok(Some(found))
}

fn uses_in(file: &SceneFile, wanted: &Symbol) -> Vec<Span> {
    let mut finder = Finder::new(file);
    let mut walker = walk(&file.text);
    let mut spans = Vec::new();
    // Any id that names it has the last step of its own.
    let trace = match wanted {
        Symbol::Entity(_, id) => id.rsplit('/').next().unwrap_or_default(),
        Symbol::Prefab(_) => "",
    };
    while let Some(step) = walker.next() {
        let (atom, is_key) = match step {
            Step::Key(atom) => (atom, true),
            Step::Atom(atom) => (atom, false),
            Step::Closed(..) | Step::Other => continue,
        };
        if is_text(&file.text[atom.clone()]) && content(&file.text[atom.clone()]).contains(trace) {
            let symbols = finder.symbols(&walker.levels, atom, is_key);
            spans.extend(
                symbols.into_iter().filter(|(_, symbol)| symbol == wanted).map(|(span, _)| span),
            );
        }
    }
    spans
}

pub(super) fn prepare_rename(
    workspace: &Workspace,
    at: &TextDocumentPositionParams,
) -> Option<PrepareRenamePlaceholder> {
    let (open, cursor) = workspace.cursor(at)?;
    let (span, Symbol::Entity(_, id)) = symbol_at(open, &cursor)? else { return None };
    Some(PrepareRenamePlaceholder { range: open.text.range(span), placeholder: id })
}

pub(super) fn rename(
    workspace: &Workspace,
    params: &RenameParams,
) -> Result<WorkspaceEdit, SceneError> {
    let at = workspace.cursor(&params.text_document_position_params);
    let found = at.and_then(|(open, cursor)| Some((open, symbol_at(open, &cursor)?.1)));
    let Some((open, Symbol::Entity(home, id))) = found else {
        return Err(SceneError::new(
            "only an id can be renamed here; the command `move` renames a file",
        ));
    };
    let mut changes = HashMap::new();
    for rewritten in open.project()?.preview_rename(&home, &id, &params.new_name)? {
        let edits = workspace.with_text(&rewritten.file, |uri, text| {
            let is_unchanged = text.as_str() == rewritten.old;
            is_unchanged.then(|| (uri.clone(), text.edits(0..rewritten.old.len(), &rewritten.new)))
        });
        let changed = || {
            SceneError::new(format_args!(
                "{} has just changed; try again",
                rewritten.file.display()
            ))
        };
        let (uri, edits) = edits.flatten().ok_or_else(changed)?;
        changes.insert(uri, edits);
    }
    Ok(WorkspaceEdit { changes: Some(changes), ..WorkspaceEdit::default() })
}
