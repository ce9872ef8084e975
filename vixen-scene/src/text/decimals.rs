//! Groups of plain decimals, such as `(1.5, -2.0, 0.0)`, which are most of a large scene.
//!
//! ron takes ten times as long over a number as converting it does. So it is given a text in which
//! these groups are empty. Any other spelling, and every mistake, is still ron's to judge.

use std::borrow::Cow;

use super::lookahead::{piece_end, skip};
use crate::report::Span;

/// `source`, with nothing between the brackets of each group of plain decimals.
pub(super) fn emptied(source: &str) -> Cow<'_, str> {
    // The brackets of a leading attribute are no group.
    let body = ron::Deserializer::from_str(source).map_or(0, |ron| ron.remainder().len());
    let (bytes, mut at) = (source.as_bytes(), source.len() - body);
    let (mut text, mut copied) = (String::new(), 0);
    while at < bytes.len() {
        if let Some(closing) = group(bytes, at, |_| {}) {
            text.push_str(&source[copied..=at]);
            (at, copied) = (closing, closing);
        }
        at = skip(bytes, piece_end(bytes, at));
    }
    if copied == 0 { source.into() } else { (text + &source[copied..]).into() }
}

/// The closing bracket, if a group of plain decimals opens at `opening`. Until it is known not to,
/// `visit` gets each of them.
#[inline]
pub(super) fn group(source: &[u8], opening: usize, mut visit: impl FnMut(Span)) -> Option<usize> {
    let closing = match source.get(opening)? {
        b'(' => b')',
        b'[' => b']',
        _ => return None,
    };
    let after_spaces = |at| after(source, at, |byte| matches!(byte, b' ' | b'\n' | b'\r' | b'\t'));
    let mut at = after_spaces(opening + 1);
    loop {
        let end = decimal_end(source, at)?;
        visit(at..end);
        at = after_spaces(end);
        let has_comma = source.get(at) == Some(&b',');
        if has_comma {
            at = after_spaces(at + 1);
        }
        if source.get(at) == Some(&closing) {
            return Some(at);
        }
        has_comma.then_some(())?;
    }
}

/// The end of a number such as `7`, `-0.25` or `1.5e-9`.
#[inline]
fn decimal_end(source: &[u8], at: usize) -> Option<usize> {
    let digits = |at| Some(after_digits(source, at)).filter(|&end| end > at);
    let integer = |at| digits(at + usize::from(source.get(at) == Some(&b'-')));
    let mut end = integer(at)?;
    if source.get(end) == Some(&b'.') {
        end = digits(end + 1)?;
    }
    if source.get(end) == Some(&b'e') { integer(end + 1) } else { Some(end) }
}

/// Eight bytes at a time, because a branch for each digit is mispredicted in each number.
#[inline]
fn after_digits(source: &[u8], mut at: usize) -> usize {
    const EACH: u64 = u64::from_le_bytes([1; 8]);
    while let Some(&bytes) = source.get(at..).and_then(<[u8]>::first_chunk) {
        // A digit becomes its value, and only a larger byte has or gains the top bit.
        let values = u64::from_le_bytes(bytes) ^ (EACH * u64::from(b'0'));
        let others = (values | values.wrapping_add(EACH * (0x80 - 10))) & (EACH * 0x80);
        if others != 0 {
            return at + others.trailing_zeros() as usize / 8;
        }
        at += 8;
    }
    after(source, at, |byte| byte.is_ascii_digit())
}

#[inline]
fn after(source: &[u8], mut at: usize, belongs: impl Fn(u8) -> bool) -> usize {
    while source.get(at).is_some_and(|&byte| belongs(byte)) {
        at += 1;
    }
    at
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::{Index, select};
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::ReadOptions;
    use crate::text::parse::{Parsed, parse};

    #[rustfmt::skip]
    const LEAVES: &[&str] = &[
        "1.", ".5", "+1", "1_0", "1E3", "1e+3", "0x1F", "2f32", "inf", "None", "r#a.b", "'('", "'\"'",
        "\"(1, 2)\"", "\"\\\"(1)\"", "r#\"\"(1)\"#", "/* (1) /* \" */ */ 2", "// (1\n2",
        "\u{2028}r#\"\"(1)\"#", "\u{85}r\"\\\"", "\u{200e}é",
    ];
    const DAMAGE: &str = r#"[()\[\]{},:."'/*#eb0 \n\r\u{2028}é-]{0,2}"#;

    fn value() -> impl Strategy<Value = String> {
        let decimal = r"-?[0-9]{1,12}(\.[0-9]{1,20})?(e-?[0-9]{1,3})?";
        let leaf = prop_oneof![4 => decimal, 1 => select(LEAVES).prop_map(String::from)];
        leaf.prop_recursive(3, 24, 4, |inner| {
            let brackets =
                select(&["(_)", "[_]", "( _,\r\n)", "Some(_)", "(a: _)", "{(1): _}"][..]);
            (brackets, vec(inner, 0..4), select(&[",", ", ", " ,\n\t"][..]))
                .prop_map(|(brackets, items, comma)| brackets.replace('_', &items.join(comma)))
        })
    }

    /// Everything that parsing tells its caller.
    fn outcome(source: &str, for_ron: &str) -> Vec<String> {
        let mut told = Vec::new();
        let Parsed { tree, failure } = parse(source, for_ron, &ReadOptions::new(), &mut |entity| {
            let nodes =
                (entity.index..entity.tree().records.len()).map(|at| entity.tree().node(at));
            let nodes = nodes.take_while(|node| node.span().start < entity.span().end);
            told.extend(nodes.map(|node| format!("{:?} {:?}", node.span(), node.label())));
            Ok(())
        });
        told.extend(
            tree.records.iter().map(|it| format!("{:?} {} {}", it.span, it.word, it.after)),
        );
        told.extend(failure.map(|(span, error)| format!("{span:?} {}", error.message())));
        told
    }

    #[test]
    fn only_groups_of_plain_decimals_are_emptied() {
        let text = r#"(a: (1.5, -2), b: [3e-9,], c: "(4)", d: (5, x), e: (0x6)) // (7)"#;
        assert_eq!(emptied(text), r#"(a: (), b: [], c: "(4)", d: (5, x), e: (0x6)) // (7)"#);
        assert_eq!(emptied("#![enable(1)] (2)"), "#![enable(1)] (2)");
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 4_000,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn ron_would_have_said_the_same(value in value(), damage in vec((any::<Index>(), DAMAGE), 0..2)) {
            let mut source = format!("(entities: {value}, after: [{value}])");
            for (at, damage) in damage {
                source.insert_str(source.floor_char_boundary(at.index(source.len())), &damage);
            }
            prop_assert_eq!(outcome(&source, &emptied(&source)), outcome(&source, &source));
        }
    }
}
