//! Numbers, names, texts and characters as RON spells them.

use std::fmt::Write;

use vixen_ecs::__private::Number;

/// A float gets the fewest digits that read back as the same bits.
pub(crate) fn push_number(out: &mut String, number: Number) {
    match number {
        Number::F32(float) => out.push_str(ryu::Buffer::new().format(float)),
        Number::F64(float) => out.push_str(ryu::Buffer::new().format(float)),
        integer => _ = write!(out, "{integer}"),
    }
}

pub(crate) fn push_text(out: &mut String, text: &str) {
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~') && !matches!(byte, b'"' | b'\\')) {
        out.extend(["\"", text, "\""]);
    } else {
        ron::ser::to_writer(out, text).expect("a string takes any text");
    }
}

pub(crate) fn push_char(out: &mut String, character: char) {
    // ron would write a line break bare, which a change of line ends would then alter.
    out.extend(['\''].into_iter().chain(character.escape_debug()).chain(['\'']));
}

/// Bare if it is an identifier, and otherwise quoted.
pub(crate) fn push_name(out: &mut String, name: &str) {
    let is_identifier = name.starts_with(|first: char| !first.is_ascii_digit())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    if is_identifier { out.push_str(name) } else { push_text(out, name) }
}
