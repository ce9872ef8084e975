//! Driving ron over a text, and recording the groups that it accepts.
//!
//! ron cannot go on after an error. Because each call is chosen to fit the token ahead, its errors
//! are all about syntax, and a wrong value is left for a later step, which can report them all.

use std::fmt;

use serde::de::{
    self, DeserializeSeed, Deserializer, EnumAccess, IgnoredAny, MapAccess, SeqAccess,
    VariantAccess, Visitor,
};

use super::cause;
use super::token::{Form, is_word_start, next_item, skip, value_at, word_end};
use super::tree::{Extent, Node, Tree};
use crate::diagnostic::{Diagnostic, Failure, Limits};

/// The scene, its list, an entity and its components stand around every value.
pub(super) const LEVELS_AROUND_VALUES: usize = 4;

/// Takes the items of one list as they are read.
pub(crate) struct Stream<'a> {
    /// The field of the outermost value that the list is in.
    pub(crate) key: &'static str,
    /// Whether an item leaves the tree once it has been handed over, which saves memory.
    pub(crate) forgets: bool,
    pub(crate) each: &'a mut dyn FnMut(Node<'_>) -> Result<(), Failure>,
}

/// After a failure, the tree has what came before it.
pub(crate) fn parse<'s>(
    source: &'s str,
    limits: Limits,
    stream: Option<Stream<'_>>,
) -> (Tree<'s>, Option<Failure>) {
    let tree = Tree::of_leaves(source);
    let mut parser =
        Parser { tree, at: 0, depth: 0, limits, stream, is_at_stream: false, failure: None };
    let Err(failure) = parser.run() else { return (parser.tree, None) };
    parser.tree.source = &source[..source.floor_char_boundary(parser.at)];
    (parser.tree, Some(parser.failure.unwrap_or(failure)))
}

struct Parser<'s, 'a> {
    tree: Tree<'s>,
    /// How much of the text ron has accepted.
    at: usize,
    depth: usize,
    limits: Limits,
    stream: Option<Stream<'a>>,
    is_at_stream: bool,
    /// Our own reason to stop, which ron cannot carry.
    failure: Option<Failure>,
}

impl<'s> Parser<'s, '_> {
    fn run(&mut self) -> Result<(), Failure> {
        let source = self.tree.source;
        if source.len() >= Extent::OPEN.end as usize {
            return Err((0..0, Diagnostic::error("a text cannot have 4 GiB; split the scene")));
        }
        let head = ron::Deserializer::from_str(source)
            .map_err(|error| cause::of(source, skip(self.bytes(), 0), &error.code))?;
        self.at = source.len() - head.remainder().len();
        (self.tree.body, self.tree.extensions) = (self.at, head.extensions());
        // The extensions change what values mean, and not what is RON, so ron goes on without.
        // Depth is counted here, where the limit means the same for every kind of bracket.
        let options = ron::Options::default().without_recursion_limit();
        let mut ron = ron::Deserializer::from_str_with_options(head.remainder(), &options)
            .expect("the attributes have been read");
        let result = self.deserialize(&mut ron).and_then(|()| ron.end());
        result.map_err(|error| cause::of(source, source.len() - ron.remainder().len(), &error))?;
        if skip(self.bytes(), self.at) != source.len() {
            return Err((0..1, Diagnostic::error("Vixen misread this file; report it as a bug")));
        }
        Ok(())
    }

    fn bytes(&self) -> &'s [u8] {
        self.tree.source.as_bytes()
    }

    fn fail<E: de::Error>(&mut self, failure: Failure) -> E {
        self.failure = Some(failure);
        E::custom("")
    }

    /// Reads the group that starts at `start`, and whose items start at `inside`.
    fn group<D: Deserializer<'s>>(
        &mut self,
        ron: D,
        form: Form,
        start: usize,
        inside: usize,
    ) -> Result<(), D::Error> {
        if self.depth >= self.limits.depth + LEVELS_AROUND_VALUES {
            return Err(self.fail((inside - 1..inside, self.limits.too_deep())));
        }
        let index = self.tree.groups.len();
        let is_named = is_word_start(self.bytes()[start]);
        self.tree.groups.push(Extent::OPEN);
        (self.at, self.depth) = (inside, self.depth + 1);
        let group = GroupVisitor { parser: self, form };
        match form {
            _ if is_named => ron.deserialize_enum("", &[], group),
            Form::List => ron.deserialize_seq(group),
            Form::Map => ron.deserialize_map(group),
            Form::Fields => ron.deserialize_struct("", &[], group),
            _ => ron.deserialize_tuple(0, group),
        }?;
        (self.at, self.depth) = (next_item(self.bytes(), self.at) + 1, self.depth - 1);
        self.tree.groups[index] =
            Extent { end: self.at as u32, after: self.tree.groups.len() as u32 };
        Ok(())
    }

    /// Hands over the item after `before` in the group `list`. Its own groups start at `first`.
    fn hand_over(&mut self, list: usize, before: usize, first: usize) -> Result<(), Failure> {
        let (Some(stream), tree) = (&mut self.stream, &mut self.tree) else { return Ok(()) };
        if let Some(item) = tree.node(next_item(tree.source.as_bytes(), before), first) {
            (stream.each)(item)?;
        }
        if stream.forgets {
            tree.groups.truncate(first);
            tree.forgotten = Some((list, self.at));
        }
        Ok(())
    }
}

impl<'s> DeserializeSeed<'s> for &mut Parser<'s, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'s>>(self, ron: D) -> Result<(), D::Error> {
        let source = self.bytes();
        let start = next_item(source, self.at);
        self.at = start;
        let Some((form, end)) = value_at(source, start) else {
            return Err(self.fail(cause::no_value(self.tree.source, start)));
        };
        match form {
            Form::Number => number(ron, &source[start..end]),
            Form::Word => ron.deserialize_identifier(IgnoredAny),
            Form::Text => ron.deserialize_str(IgnoredAny),
            Form::Bytes => ron.deserialize_bytes(IgnoredAny),
            Form::Char => ron.deserialize_char(IgnoredAny),
            _ => return self.group(ron, form, start, end),
        }?;
        self.at = end;
        Ok(())
    }
}

/// Has ron judge a number by the quickest of its calls that takes the spelling.
fn number<'s, D: Deserializer<'s>>(ron: D, token: &[u8]) -> Result<IgnoredAny, D::Error> {
    let is_decimal =
        |byte: &u8| matches!(byte, b'0'..=b'9' | b'_' | b'.' | b'+' | b'-' | b'e' | b'E');
    if token.len() < 20 && token.iter().all(u8::is_ascii_digit) {
        ron.deserialize_u64(IgnoredAny)
    } else if token.iter().all(is_decimal) && token.iter().filter(|&&byte| byte == b'.').count() < 2
    {
        ron.deserialize_f32(IgnoredAny)
    } else {
        ron.deserialize_any(IgnoredAny)
    }
}

/// Reads the inside of the group that was recorded last.
struct GroupVisitor<'p, 's, 'a> {
    parser: &'p mut Parser<'s, 'a>,
    form: Form,
}

impl<'s> Visitor<'s> for GroupVisitor<'_, 's, '_> {
    type Value = ();

    fn expecting(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'s>>(self, mut items: A) -> Result<(), A::Error> {
        let Self { parser, form } = self;
        let is_streamed = parser.depth == 2 && parser.is_at_stream && form == Form::List;
        let list = parser.tree.groups.len() - 1;
        loop {
            let before = parser.at;
            let first = parser.tree.groups.len();
            if items.next_element_seed(&mut *parser)?.is_none() {
                return Ok(());
            }
            if is_streamed {
                parser.hand_over(list, before, first).map_err(|failure| parser.fail(failure))?;
            }
        }
    }

    fn visit_map<A: MapAccess<'s>>(self, mut entries: A) -> Result<(), A::Error> {
        let Self { parser, form } = self;
        if form == Form::Map {
            while entries.next_key_seed(&mut *parser)?.is_some() {
                entries.next_value_seed(&mut *parser)?;
            }
            return Ok(());
        }
        while entries.next_key_seed(Identifier)?.is_some() {
            let start = next_item(parser.bytes(), parser.at);
            parser.at = word_end(parser.bytes(), start);
            if let (1, Some(stream)) = (parser.depth, &parser.stream) {
                let name = &parser.tree.source[start..parser.at];
                parser.is_at_stream = name.trim_start_matches("r#") == stream.key;
            }
            entries.next_value_seed(&mut *parser)?;
        }
        Ok(())
    }

    fn visit_enum<A: EnumAccess<'s>>(self, named: A) -> Result<(), A::Error> {
        let (_, inside) = named.variant_seed(Identifier)?;
        match self.form {
            Form::Fields => inside.struct_variant(&[], self),
            _ => inside.tuple_variant(0, self),
        }
    }
}

/// Reads an identifier.
struct Identifier;

impl<'s> DeserializeSeed<'s> for Identifier {
    type Value = IgnoredAny;

    fn deserialize<D: Deserializer<'s>>(self, ron: D) -> Result<IgnoredAny, D::Error> {
        ron.deserialize_identifier(IgnoredAny)
    }
}
