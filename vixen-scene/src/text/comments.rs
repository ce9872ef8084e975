//! Carrying the comments of a file over to the scene that replaces it.

use std::collections::{BTreeMap, HashMap, VecDeque};

use vixen_ecs::registry;

use super::parse::{Parsed, parse};
use super::tree::Node;
use super::write::ByEntity;
use super::{Layout, encoding, lookahead};
use crate::ReadOptions;
use crate::contents::Contents;
use crate::report::Span;

pub(crate) struct Comments {
    pub(super) line_end: &'static str,
    pub(super) header: Vec<String>,
    /// Those at the end of the list of entities, and those after it.
    pub(super) closing: Vec<String>,
    pub(super) footer: Vec<String>,
    /// By the entity's index in the new scene.
    pub(super) entities: BTreeMap<usize, EntityComments>,
}

#[derive(Default)]
pub(super) struct EntityComments {
    pub(super) own: Remarks,
    /// Those inside it that belong to no component.
    pub(super) inside: Vec<String>,
    /// Those at the end of its map of components.
    pub(super) closing: Vec<String>,
    pub(super) components: BTreeMap<String, Remarks>,
}

/// The comments above an item, and those after it on its last line.
#[derive(Default)]
pub(super) struct Remarks {
    pub(super) leading: Vec<String>,
    pub(super) trailing: Vec<String>,
}

impl Default for Comments {
    fn default() -> Self {
        Self {
            line_end: "\n",
            header: Vec::new(),
            closing: Vec::new(),
            footer: Vec::new(),
            entities: BTreeMap::new(),
        }
    }
}

/// Where an entity of the old file lies.
struct Outline {
    id: Option<String>,
    span: Span,
    map: Span,
    /// Each under today's name, and whether it is unknown.
    components: Vec<(Span, String, bool)>,
}

impl Outline {
    fn new(entity: Node<'_>) -> Self {
        let map = entity.entry("components");
        let components = map.iter().flat_map(|map| map.entries()).filter_map(|(key, value)| {
            let known = registry().find(key.label()?).and_then(Result::ok);
            Some((
                key.span().start..value.span().end,
                known.map_or(key.label()?, |info| info.name()).to_owned(),
                known.is_none(),
            ))
        });
        Self {
            id: entity.entry("id").and_then(Node::text).map(str::to_owned),
            span: entity.span(),
            map: map.map_or(0..0, Node::span),
            components: components.collect(),
        }
    }

    /// The list that a comment inside this entity belongs in, unless it is kept by other means.
    fn list_for<'a>(
        &self,
        at: Position,
        comments: &'a mut EntityComments,
    ) -> Option<&'a mut Vec<String>> {
        let next = self.components.partition_point(|(span, ..)| span.end <= at.start);
        let previous = next.checked_sub(1).map(|index| &self.components[index]);
        let (name, is_trailing) = match (previous, self.components.get(next)) {
            // An unknown component is written verbatim, with the comments in it.
            (_, Some((span, _, true))) if span.start < at.start => return None,
            (_, Some((span, name, _))) if span.start < at.start => (name, false),
            (Some((span, name, _)), _) if at.trails(span) => (name, true),
            _ if !self.map.contains(&at.start) => return Some(&mut comments.inside),
            (_, Some((_, name, _))) => (name, false),
            _ => return Some(&mut comments.closing),
        };
        let remarks = comments.components.entry(name.clone()).or_default();
        Some(if is_trailing { &mut remarks.trailing } else { &mut remarks.leading })
    }

    fn component_names(&self) -> String {
        let mut names: Vec<_> = self.components.iter().map(|(_, name, _)| name.as_str()).collect();
        names.sort_unstable();
        names.join(":")
    }
}

/// Where a comment starts, and where its line does.
#[derive(Clone, Copy, Default)]
struct Position {
    start: usize,
    line_start: usize,
}

impl Position {
    fn advance(&mut self, source: &str, to: usize) {
        let line_break = source[self.start..to].rfind('\n');
        *self = Self {
            start: to,
            line_start: line_break.map_or(self.line_start, |at| self.start + at + 1),
        };
    }

    fn trails(self, item: &Span) -> bool {
        self.line_start <= item.end
    }
}

impl Comments {
    /// `None` if the old file is not text.
    pub(crate) fn carry_over(old: &[u8], new: &Contents) -> Option<Self> {
        let (source, _) = encoding::decode(old, None).ok()?;
        let (options, mut outlines) = (ReadOptions::new().keep_unknown(true), Vec::new());
        let Parsed { tree, failure } = parse(&source, &source, &options, &mut |entity| {
            outlines.push(Outline::new(entity));
            Ok(())
        });
        let mut entities =
            tree.root()?.entry("entities").map_or(usize::MAX..usize::MAX, Node::span);
        // What follows a syntax error belongs to no known entity, and gathers at the end.
        entities.end = failure.map_or(entities.end, |_| usize::MAX);
        let mut comments = Self { line_end: encoding::line_end(&source), ..Self::default() };
        let (mut by_old, mut at) = (BTreeMap::<usize, EntityComments>::new(), Position::default());
        for span in lookahead::comments(source.as_bytes()) {
            at.advance(&source, span.start);
            let next = outlines.partition_point(|outline| outline.span.end <= span.start);
            let list = match (next.checked_sub(1), outlines.get(next)) {
                _ if span.start < entities.start => Some(&mut comments.header),
                (_, Some(outline)) if outline.span.start < span.start => {
                    outline.list_for(at, by_old.entry(next).or_default())
                }
                (Some(previous), _) if at.trails(&outlines[previous].span) => {
                    Some(&mut by_old.entry(previous).or_default().own.trailing)
                }
                (_, Some(_)) => Some(&mut by_old.entry(next).or_default().own.leading),
                _ if span.start < entities.end => Some(&mut comments.closing),
                _ => Some(&mut comments.footer),
            };
            list.into_iter().for_each(|list| list.push(source[span.clone()].to_owned()));
        }
        if !by_old.is_empty() {
            let successors = match_entities(&outlines, || options.from_ron(&source).ok(), new);
            comments.entities = by_old
                .into_iter()
                .filter_map(|(old, kept)| Some((successors[old]?, kept)))
                .collect();
        }
        Some(comments)
    }
}

/// Which new entity each old one has become: the one with its id, or else with its values. One
/// with no id may also be known by the names of its components, or last by its order.
fn match_entities(
    old: &[Outline],
    read_old: impl FnOnce() -> Option<crate::Scene>,
    new: &Contents,
) -> Vec<Option<usize>> {
    let mut matching =
        Matching { successors: vec![None; old.len()], is_taken: vec![false; new.len()] };
    matching.pair(
        |entity| old[entity].id.clone(),
        |entity| new.ids[entity].as_deref().map(str::to_owned),
    );
    if matching.successors.iter().all(Option::is_some) || matching.left() == 0 {
        return matching.successors;
    }
    let after = ByEntity::new(new);
    if let Some(old_scene) = read_old() {
        let before = ByEntity::new(&old_scene.contents);
        let values = |scene: &ByEntity<'_>, entity: usize| {
            let mut text = String::new();
            for &entry in scene.entries(entity) {
                text.push_str(entry.name);
                scene.write_value(&mut text, entry);
            }
            Some(text).filter(|text| !text.is_empty())
        };
        matching.pair(|entity| values(&before, entity), |entity| values(&after, entity));
    }
    let names =
        |entity| after.entries(entity).iter().map(|entry| entry.name).collect::<Vec<_>>().join(":");
    matching.pair(
        |entity| old[entity].id.is_none().then(|| old[entity].component_names()),
        |entity| Some(names(entity)),
    );
    let left =
        old.iter().zip(&matching.successors).filter(|(old, new)| old.id.is_none() && new.is_none());
    if left.count() == matching.left() {
        matching.pair(|entity| old[entity].id.is_none().then(String::new), |_| Some(String::new()));
    }
    matching.successors
}

struct Matching {
    successors: Vec<Option<usize>>,
    is_taken: Vec<bool>,
}

impl Matching {
    fn left(&self) -> usize {
        self.is_taken.iter().filter(|is_taken| !**is_taken).count()
    }

    /// Pairs the unmatched entities whose keys are equal, in order.
    fn pair(
        &mut self,
        old_key: impl Fn(usize) -> Option<String>,
        new_key: impl Fn(usize) -> Option<String>,
    ) {
        let mut waiting = HashMap::<_, VecDeque<_>>::new();
        for entity in (0..self.is_taken.len()).filter(|&entity| !self.is_taken[entity]) {
            if let Some(key) = new_key(entity) {
                waiting.entry(key).or_default().push_back(entity);
            }
        }
        for (entity, successor) in
            self.successors.iter_mut().enumerate().filter(|(_, successor)| successor.is_none())
        {
            *successor = old_key(entity).and_then(|key| waiting.get_mut(&key)?.pop_front());
            successor.inspect(|&taken| self.is_taken[taken] = true);
        }
    }
}
