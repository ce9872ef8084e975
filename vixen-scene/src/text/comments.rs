//! Carrying the comments of a file over to the scene that replaces it.

use std::collections::{BTreeMap, HashMap, VecDeque};

use vixen_ecs::registry;

use super::parse::{Parsed, parse};
use super::tree::Node;
use super::write::ByEntity;
use super::{Layout, encoding};
use crate::ReadOptions;
use crate::contents::Contents;
use crate::report::Span;

pub(crate) struct Comments {
    pub(super) line_end: &'static str,
    pub(super) header: Vec<String>,
    pub(super) footer: Vec<String>,
    /// By the entity's index in the new scene.
    pub(super) entities: BTreeMap<usize, EntityComments>,
}

#[derive(Default)]
pub(super) struct EntityComments {
    pub(super) own: Remarks,
    /// Those inside it that belong to no component.
    pub(super) inside: Vec<String>,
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
        Self { line_end: "\n", header: Vec::new(), footer: Vec::new(), entities: BTreeMap::new() }
    }
}

/// Where an entity of the old file lies.
struct Outline {
    id: Option<String>,
    span: Span,
    map_start: usize,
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
            map_start: map.map_or(usize::MAX, |map| map.span().start),
            components: components.collect(),
        }
    }

    fn attach(&self, source: &str, comment: &Span, comments: &mut EntityComments) {
        let next = self.components.partition_point(|(span, ..)| span.end <= comment.start);
        let previous = next.checked_sub(1).map(|index| &self.components[index]);
        let list = match (previous, self.components.get(next)) {
            // An unknown component is written verbatim, with the comments in it.
            (_, Some((span, _, true))) if span.start < comment.start => return,
            (_, Some((span, name, _))) if span.start < comment.start => {
                &mut comments.components.entry(name.clone()).or_default().leading
            }
            (Some((span, name, _)), _) if trails(source, span, comment) => {
                &mut comments.components.entry(name.clone()).or_default().trailing
            }
            (_, Some((_, name, _))) if self.map_start < comment.start => {
                &mut comments.components.entry(name.clone()).or_default().leading
            }
            _ => &mut comments.inside,
        };
        list.push(source[comment.clone()].to_owned());
    }
}

fn trails(source: &str, item: &Span, comment: &Span) -> bool {
    !source[item.end..comment.start].contains('\n')
}

impl Comments {
    /// `None` if the old file is not a scene in text.
    pub(crate) fn carry_over(old: &[u8], new: &Contents) -> Option<Self> {
        let (source, _) = encoding::decode(old, None).ok()?;
        let (options, mut outlines) = (ReadOptions::new().keep_unknown(true), Vec::new());
        let Parsed { tree, comments: spans, .. } = parse(&source, &options, &mut |entity| {
            outlines.push(Outline::new(entity));
            Ok(())
        });
        let list_start =
            tree.root()?.entry("entities").map_or(usize::MAX, |list| list.span().start);
        let mut comments = Self { line_end: encoding::line_end(&source), ..Self::default() };
        let mut by_old = BTreeMap::<usize, EntityComments>::new();
        for span in spans.iter().filter(|span| source.get((*span).clone()).is_some()) {
            let next = outlines.partition_point(|outline| outline.span.end <= span.start);
            let list = match (next.checked_sub(1), outlines.get(next)) {
                _ if span.start < list_start => &mut comments.header,
                (_, Some(outline)) if outline.span.start < span.start => {
                    outline.attach(&source, span, by_old.entry(next).or_default());
                    continue;
                }
                (Some(previous), _) if trails(&source, &outlines[previous].span, span) => {
                    &mut by_old.entry(previous).or_default().own.trailing
                }
                (_, Some(_)) => &mut by_old.entry(next).or_default().own.leading,
                _ => &mut comments.footer,
            };
            list.push(source[span.clone()].to_owned());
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

/// Which new entity each old one has become. Those without an id are matched by their values,
/// then by the names of their components, and last by order if as many are left on both sides.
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
    if old.iter().all(|outline| outline.id.is_some()) {
        return matching.successors;
    }
    let Some(old_scene) = read_old() else { return matching.successors };
    let (before, after) = (ByEntity::new(&old_scene.contents), ByEntity::new(new));
    for with_values in [true, false] {
        let describe = |scene: &ByEntity<'_>, entity: usize| {
            scene.entries(entity).iter().fold(String::new(), |mut text, &entry| {
                text.extend([entry.name, ":"]);
                if with_values {
                    scene.write_value(&mut text, entry);
                }
                text
            })
        };
        matching.pair(
            |entity| old[entity].id.is_none().then(|| describe(&before, entity)),
            |entity| Some(describe(&after, entity)),
        );
    }
    let left =
        old.iter().zip(&matching.successors).filter(|(old, new)| old.id.is_none() && new.is_none());
    if left.count() == matching.is_taken.iter().filter(|is_taken| !**is_taken).count() {
        matching.pair(|entity| old[entity].id.is_none().then(String::new), |_| Some(String::new()));
    }
    matching.successors
}

struct Matching {
    successors: Vec<Option<usize>>,
    is_taken: Vec<bool>,
}

impl Matching {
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
