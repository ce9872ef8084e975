//! Driving ron over a text, and recording what it accepts.
//!
//! ron cannot go on after an error. Because each call is chosen to fit the token ahead, its errors
//! are all about syntax, and a wrong value is left for the decoder, which can report them all.

use std::borrow::Cow;
use std::fmt;

use ron::extensions::Extensions;
use serde::de::{
    self, DeserializeSeed, Deserializer, EnumAccess, IgnoredAny, MapAccess, SeqAccess,
    VariantAccess, Visitor,
};

use super::decimals;
use super::lookahead::{
    self, has_field_names, is_word_start, number_end, quoted_end, raw_string_hashes, word_end,
};
use super::tree::{Form, Node, Record, Tree};
use crate::report::Span;
use crate::{Diagnostic, ReadOptions};

/// The scene, its list, an entity and its components stand around every value.
const LEVELS_AROUND_VALUES: usize = 4;

pub(crate) type Failure = (Span, Diagnostic);
type OnEntity<'a> = &'a mut dyn FnMut(Node<'_>) -> Result<(), Failure>;

pub(super) struct Parsed<'s> {
    /// Everything but the entities. After a failure, it has the entity that was being read.
    pub(super) tree: Tree<'s>,

    pub(super) failure: Option<Failure>,
}

/// Parses a scene. Each entity goes to `on_entity` and is then forgotten, to save memory.
///
/// `for_ron` is `source`, or what [`decimals::emptied`] makes of it.
pub(super) fn parse<'s>(
    source: &'s str,
    for_ron: &'s str,
    options: &ReadOptions,
    on_entity: OnEntity<'_>,
) -> Parsed<'s> {
    let tree = Tree { source, records: Vec::new() };
    let mut parser = Parser {
        parsed: Parsed { tree, failure: None },
        at: 0,
        left_out: (for_ron.len() < source.len()).then_some(0),
        depth: 0,
        is_in_entities: false,
        options,
        on_entity,
    };
    if let Err(failure) = parser.run(for_ron) {
        let Parsed { tree, failure: first, .. } = &mut parser.parsed;
        first.get_or_insert(failure);
        let end = tree.records.len();
        tree.records.iter_mut().for_each(|record| record.after = record.after.min(end));
    }
    parser.parsed
}

/// Parses a text that is one value.
pub(crate) fn parse_value<'s>(source: &'s str, options: &ReadOptions) -> Result<Tree<'s>, Failure> {
    let parsed = parse(source, source, options, &mut |_| Ok(()));
    parsed.failure.map_or(Ok(parsed.tree), Err)
}

fn failure(span: Span, message: impl fmt::Display) -> Failure {
    (span, Diagnostic::error(message))
}

const ENDS_EARLY: &str = "the file ends too early; is it cut, or a bracket missing?";
const NO_PATHS: &str =
    "a name has no `::`; write a type or a variant alone, as `Idle`, and a vector as `(1, 2)`";

fn ron_failure(source: &str, at: usize, error: &ron::Error) -> Failure {
    use ron::Error::{ExpectedComma, ExpectedIdentifier, ExpectedMapColon, SuggestRawIdentifier};
    let rest = source.get(at..).unwrap_or_default();
    let mut message = match error {
        ExpectedComma | ExpectedIdentifier if at == source.len() => {
            return failure(at..at, ENDS_EARLY);
        }
        ExpectedComma if rest.starts_with("::") => NO_PATHS.to_owned(),
        ExpectedComma | ExpectedMapColon if rest.starts_with('=') => {
            "a name is followed by `:`, not `=`".to_owned()
        }
        ExpectedMapColon => {
            "expected a colon and a value; a tag is written as `Frozen: ()`".to_owned()
        }
        ExpectedComma => "expected a comma, or the bracket that closes this group".to_owned(),
        SuggestRawIdentifier(_) => "expected a name, of letters, digits and underscores".to_owned(),
        other => other.to_string(),
    };
    message.truncate(message.floor_char_boundary(200));
    message.get_mut(..1).map(str::make_ascii_lowercase);
    failure(at..at + 1, format_args!("this is not valid RON: {message}"))
}

struct Parser<'s, 'a> {
    parsed: Parsed<'s>,
    /// Follows ron's own position.
    at: usize,
    /// How many of the bytes before `at` are not in ron's text, unless it has them all.
    left_out: Option<usize>,
    depth: usize,
    is_in_entities: bool,
    options: &'a ReadOptions,
    on_entity: &'a mut (dyn FnMut(Node<'_>) -> Result<(), Failure> + 'a),
}

impl<'s> Parser<'s, '_> {
    fn run(&mut self, for_ron: &'s str) -> Result<(), Failure> {
        let source = self.parsed.tree.source;
        let start = self.skip();
        // Depth is counted here, where the limit means the same for every kind of bracket.
        let options = ron::Options::default().without_recursion_limit();
        let mut ron = ron::Deserializer::from_str_with_options(for_ron, &options).map_err(
            |error| match error.code {
                ron::Error::NoSuchExtension(_) => other_extension(start),
                code => ron_failure(source, start, &code),
            },
        )?;
        if !(ron.extensions() - Extensions::IMPLICIT_SOME).is_empty() {
            return Err(other_extension(start));
        }
        self.at = for_ron.len() - ron.remainder().len();
        let result = self.deserialize(&mut ron).and_then(|()| ron.end());
        let at = for_ron.len() - ron.remainder().len() + self.left_out.unwrap_or(0);
        result.map_err(|error| ron_failure(source, at, &error))?;
        // Otherwise ron and the lookahead differ over where a string is, and it may have changed.
        let is_in_step = at == source.len();
        is_in_step
            .then_some(())
            .ok_or_else(|| failure(0..1, "Vixen misread this file; report it as a bug"))
    }

    fn bytes(&self) -> &'s [u8] {
        self.parsed.tree.source.as_bytes()
    }

    #[inline]
    fn skip(&mut self) -> usize {
        self.at = lookahead::skip(self.bytes(), self.at);
        self.at
    }

    #[inline]
    fn pass(&mut self, punctuation: u8) {
        if self.bytes().get(self.skip()) == Some(&punctuation) {
            self.at += 1;
        }
    }

    fn fail<E: de::Error>(&mut self, failure: Failure) -> E {
        self.parsed.failure = Some(failure);
        E::custom("")
    }

    #[inline]
    fn leaf(&mut self, form: Form, end: usize, word: Cow<'s, str>) {
        let records = &mut self.parsed.tree.records;
        records.push(Record { form, span: self.at..end, word, after: records.len() + 1 });
        self.at = end;
    }

    fn number<D: Deserializer<'s>>(&mut self, ron: D) -> Result<(), D::Error> {
        let end = number_end(self.bytes(), self.at);
        let token = &self.bytes()[self.at..end];
        if token.windows(2).any(|pair| pair == b"..") {
            return Err(self.fail(failure(self.at..end, "this is not a number: it has two dots")));
        }
        // The decoder converts the digits, once it knows the type, so that nothing rounds twice.
        match token
            .iter()
            .all(|byte| matches!(byte, b'0'..=b'9' | b'_' | b'.' | b'+' | b'-' | b'e' | b'E'))
        {
            true => ron.deserialize_f32(IgnoredAny)?,
            false => ron.deserialize_any(IgnoredAny)?,
        };
        self.leaf(Form::Number, end, Cow::Borrowed(""));
        Ok(())
    }

    /// Records the inside of the group that was just entered, if it is left out of ron's text.
    fn plain_decimals(&mut self) {
        let Some(left_out) = self.left_out else { return };
        let (inside, records) = (self.at, self.parsed.tree.records.len());
        let closing = decimals::group(self.bytes(), inside - 1, |span| {
            self.at = span.start;
            self.leaf(Form::Number, span.end, Cow::Borrowed(""));
        });
        if closing.is_none() {
            self.parsed.tree.records.truncate(records);
        }
        self.at = closing.unwrap_or(inside);
        self.left_out = Some(left_out + self.at - inside);
    }

    /// Hands over, and forgets, what has been read of the list of entities at `list`.
    fn flush_entities(&mut self, list: usize) -> Result<(), Failure> {
        let (tree, mut entity) = (&mut self.parsed.tree, list + 1);
        while let Some(record) = tree.records.get(entity) {
            (self.on_entity)(tree.node(entity))?;
            entity = record.after;
        }
        tree.records.truncate(list + 1);
        Ok(())
    }

    fn text<D: Deserializer<'s>>(&mut self, ron: D) -> Result<(), D::Error> {
        let mut text = ron.deserialize_str(Word)?;
        let end = quoted_end(self.bytes(), self.at);
        // A line break in a string means the same whichever system saved the file.
        if text.contains('\r')
            && let Some(literal) = self.parsed.tree.source.get(self.at..end)
        {
            text = ron::from_str::<String>(&literal.replace("\r\n", "\n")).map_or(text, Cow::Owned);
        }
        self.leaf(Form::Text, end, text);
        Ok(())
    }

    /// Records the group whose bracket is at `opening`, and which `read` has ron read.
    fn group<E: de::Error>(
        &mut self,
        opening: usize,
        read: impl FnOnce(Group<'_, 's, '_>, Form) -> Result<(), E>,
    ) -> Result<(), E> {
        let (form, closing) = match self.bytes()[opening] {
            b'[' => (Form::List, b']'),
            b'{' => (Form::Map, b'}'),
            _ if has_field_names(self.bytes(), opening) => (Form::Fields, b')'),
            _ => (Form::Tuple, b')'),
        };
        if self.depth >= self.options.max_depth + LEVELS_AROUND_VALUES {
            return Err(self.fail((opening..opening + 1, self.options.too_deep())));
        }
        let index = self.parsed.tree.records.len();
        self.parsed.tree.records.push(Record {
            form,
            span: self.at..opening + 1,
            word: Cow::Borrowed(""),
            after: usize::MAX,
        });
        self.depth += 1;
        read(Group { parser: self, index }, form)?;
        self.depth -= 1;
        self.pass(closing);
        let records = &mut self.parsed.tree.records;
        (records[index].span.end, records[index].after) = (self.at, records.len());
        Ok(())
    }
}

fn other_extension(at: usize) -> Failure {
    failure(
        at..at + 1,
        "the only RON extension that a scene may enable is `implicit_some`; remove the others",
    )
}

impl<'s> DeserializeSeed<'s> for &mut Parser<'s, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'s>>(self, ron: D) -> Result<(), D::Error> {
        let (source, at) = (self.bytes(), self.skip());
        match source.get(at) {
            Some(b'0'..=b'9' | b'+' | b'-' | b'.') => self.number(ron),
            Some(b'(' | b'[' | b'{') => self.group(at, |group, form| match form {
                Form::List => ron.deserialize_seq(group),
                Form::Map => ron.deserialize_map(group),
                Form::Fields => ron.deserialize_struct("", &[], group),
                _ => ron.deserialize_tuple(0, group),
            }),
            Some(b'\'') => {
                let character = de::Deserialize::deserialize(ron)?;
                self.leaf(Form::Char(character), quoted_end(source, at), Cow::Borrowed(""));
                Ok(())
            }
            Some(&first) if first == b'"' || raw_string_hashes(source, at).is_some() => {
                self.text(ron)
            }
            Some(&first) if is_word_start(first) => {
                let end = word_end(source, at);
                let next = lookahead::skip(source, end);
                if source.get(next) == Some(&b'(') {
                    return self.group(next, |group, _| ron.deserialize_enum("", &[], group));
                }
                let word = ron.deserialize_identifier(Word)?;
                self.leaf(Form::Word, end, word);
                Ok(())
            }
            Some(b':') if source[..at].ends_with(b":") => Err(self
                .fail(failure(at - 1..at + 1, format_args!("this is not valid RON: {NO_PATHS}")))),
            Some(_) => {
                Err(self.fail(failure(at..at + 1, "this is not valid RON: expected a value")))
            }
            None => Err(self.fail(failure(at..at, ENDS_EARLY))),
        }
    }
}

/// Reads the inside of the group that is recorded at `index`.
struct Group<'p, 's, 'a> {
    parser: &'p mut Parser<'s, 'a>,
    index: usize,
}

impl Group<'_, '_, '_> {
    fn enter(&mut self) {
        self.parser.at = self.parser.skip() + 1;
    }
}

impl<'s> Visitor<'s> for Group<'_, 's, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a group")
    }

    fn visit_seq<A: SeqAccess<'s>>(mut self, mut items: A) -> Result<(), A::Error> {
        self.enter();
        let Group { parser, index } = self;
        let is_entities = parser.depth == 2
            && parser.is_in_entities
            && parser.parsed.tree.records[index].form == Form::List;
        parser.plain_decimals();
        loop {
            if is_entities {
                parser.flush_entities(index).map_err(|failure| parser.fail(failure))?;
            }
            if items.next_element_seed(&mut *parser)?.is_none() {
                return Ok(());
            }
            parser.pass(b',');
        }
    }

    fn visit_map<A: MapAccess<'s>>(mut self, mut entries: A) -> Result<(), A::Error> {
        self.enter();
        let Group { parser, index } = self;
        let has_field_names = parser.parsed.tree.records[index].form == Form::Fields;
        loop {
            if has_field_names {
                let Some(name) = entries.next_key_seed(Word)? else { return Ok(()) };
                if parser.depth == 1 {
                    parser.is_in_entities = name == "entities";
                }
                let end = word_end(parser.bytes(), parser.skip().min(parser.bytes().len()));
                parser.leaf(Form::Word, end, name);
            } else if entries.next_key_seed(&mut *parser)?.is_none() {
                return Ok(());
            }
            parser.pass(b':');
            entries.next_value_seed(&mut *parser)?;
            parser.pass(b',');
        }
    }

    fn visit_enum<A: EnumAccess<'s>>(self, named: A) -> Result<(), A::Error> {
        let (name, inside) = named.variant_seed(Word)?;
        self.parser.at = word_end(self.parser.bytes(), self.parser.at);
        let record = &mut self.parser.parsed.tree.records[self.index];
        record.word = name;
        match record.form {
            Form::Fields => inside.struct_variant(&[], self),
            _ => inside.tuple_variant(0, self),
        }
    }
}

/// An identifier or a string, borrowed from the source unless it has escapes.
struct Word;

impl<'s> DeserializeSeed<'s> for Word {
    type Value = Cow<'s, str>;

    fn deserialize<D: Deserializer<'s>>(self, ron: D) -> Result<Self::Value, D::Error> {
        ron.deserialize_identifier(self)
    }
}

impl<'s> Visitor<'s> for Word {
    type Value = Cow<'s, str>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a name")
    }

    fn visit_borrowed_str<E>(self, word: &'s str) -> Result<Self::Value, E> {
        Ok(word.into())
    }

    fn visit_str<E>(self, word: &str) -> Result<Self::Value, E> {
        Ok(word.to_owned().into())
    }
}
