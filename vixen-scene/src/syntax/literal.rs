//! Numbers, names, texts and characters as RON spells them.

/// A float gets the fewest digits that read back as the same bits.
pub(crate) fn push_float(out: &mut String, float: impl ryu::Float) {
    out.push_str(ryu::Buffer::new().format(float));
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

/// Bare if it is an identifier, and otherwise quoted. A bare `None` would be no name.
pub(crate) fn push_name(out: &mut String, name: &str) {
    let is_identifier = name.starts_with(|first: char| !first.is_ascii_digit())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    if is_identifier && name != "None" { out.push_str(name) } else { push_text(out, name) }
}

/// What `push` writes of `text`.
pub(crate) fn spelt(push: fn(&mut String, &str), text: &str) -> String {
    let mut out = String::new();
    push(&mut out, text);
    out
}
