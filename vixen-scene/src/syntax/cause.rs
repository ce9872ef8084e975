//! Why a text is not RON, in the words of the mistakes that people make.

use ron::Error::{
    ExpectedComma, ExpectedIdentifier, ExpectedMapColon, InvalidEscape, SuggestRawIdentifier,
};

use super::pieces;
use super::token::skip;
use crate::diagnostic::{Diagnostic, Failure, Span, shortened};

const NO_PATHS: &str =
    "a name has no `::`; write a type or a variant alone, as `Idle`, and a vector as `(1, 2)`";

/// For an error of ron's at `at`.
pub(super) fn of(source: &str, at: usize, error: &ron::Error) -> Failure {
    let rest = &source[at..];
    let mut problem = match error {
        ExpectedComma | ExpectedIdentifier if rest.is_empty() => return no_value(source, at),
        ExpectedComma if rest.starts_with("::") => NO_PATHS.to_owned(),
        ExpectedComma | ExpectedMapColon if rest.starts_with('=') => {
            "a name is followed by `:`, not `=`".to_owned()
        }
        ExpectedMapColon => {
            "expected a colon and a value; a tag is written as `Frozen: ()`".to_owned()
        }
        ExpectedComma => "expected a comma, or the bracket that closes this group".to_owned(),
        SuggestRawIdentifier(_) => {
            "expected a name, of letters, digits and underscores; a path goes in double quotes"
                .to_owned()
        }
        InvalidEscape(_) => {
            "`\\` starts an escape, and this is none; write `\\\\`, or in a path `/`".to_owned()
        }
        other => shortened(&other.to_string()).into_owned(),
    };
    if let Some(initial) = problem.get_mut(..1) {
        initial.make_ascii_lowercase();
    }
    invalid(source, at, &problem)
}

/// For a place where a value should start.
pub(super) fn no_value(source: &str, at: usize) -> Failure {
    if at == source.len() {
        let message = "the file ends too early; is it cut, or a bracket missing?";
        return (at..at, Diagnostic::error(message));
    }
    let is_path = source[..at].ends_with(':') && source[at..].starts_with(':');
    invalid(source, at, if is_path { NO_PATHS } else { "expected a value" })
}

fn invalid(source: &str, at: usize, problem: &str) -> Failure {
    let line_start = source[..at].rfind('\n').map_or(0, |end| end + 1);
    if ["<<<<<<<", "=======", ">>>>>>>"]
        .iter()
        .any(|marker| source[line_start..].starts_with(marker))
    {
        let message = "the file has merge conflict markers; resolve the conflict first";
        return (line_start..line_start + 7, Diagnostic::error(message));
    }
    if source[at..].chars().take(2).any(|character| character == '\0') {
        let message = "the file has NUL characters, so its encoding may be UTF-32, or UTF-16 \
                       without a byte order mark; save it as UTF-8";
        return (at..at, Diagnostic::error(message));
    }
    (at..at + 1, Diagnostic::error(format_args!("this is not valid RON: {problem}")))
}

/// For a text that does not even start as a scene does.
pub(crate) fn no_scene(source: &str) -> Option<Failure> {
    let first = skip(source.as_bytes(), 0);
    let second = || source.as_bytes().get(skip(source.as_bytes(), first + 1));
    let (at, message) = match source.as_bytes().get(first) {
        None if source.contains('\r') && !source.contains('\n') && source.contains("//") => (
            0,
            "the lines end in a bare carriage return, so one comment hides the whole file; save it with LF or CRLF",
        ),
        None => (0, "the file is empty; a scene with no entities is `(entities: [])`"),
        Some(&byte) if byte == b'{' || byte == b'[' && second() == Some(&b'{') => {
            (first, "this looks like JSON, but a scene is RON, which starts as `(entities: [`")
        }
        Some(_) => return None,
    };
    Some((at..at + 1, Diagnostic::error(message)))
}

/// For a `//` comment with a bare carriage return in it. An editor shows what follows that as a
/// line of its own, and ron takes it for more of the comment.
pub(crate) fn hiding_comment(source: &str) -> Option<Failure> {
    source.match_indices('\r').find(|&(at, _)| !source[at + 1..].starts_with('\n'))?;
    let hidden_from = |(span, _): (Span, usize)| {
        let (shown, rest) = source[span.clone()].strip_prefix("//")?.split_once('\r')?;
        let is_code = |line: &str| !line.is_empty() && !line.starts_with("//");
        rest.split('\r').map(str::trim).find(|line| is_code(line))?;
        Some(span.start + "//".len() + shown.len())
    };
    let at = pieces::comments(source, 0).find_map(hidden_from)?;
    let message = "this comment ends in a bare carriage return, so it hides what follows up to the next line feed; save the file with LF or CRLF";
    Some((at..at, Diagnostic::error(message)))
}
