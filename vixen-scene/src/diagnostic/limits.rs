//! How much of a scene is accepted, and what is said of one that is more.

use bytemuck::Zeroable;

use super::Diagnostic;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Zeroable)]
pub(crate) struct Limits {
    pub(crate) file_size: u64,
    pub(crate) depth: usize,
    pub(crate) decoded_size: u64,
    pub(crate) expanded_entities: u32,
}

impl Limits {
    pub(crate) const DEFAULT: Self =
        Self { file_size: 512 << 20, depth: 32, decoded_size: 2 << 30, expanded_entities: 1 << 24 };

    /// The limits that accept whatever either of the two does.
    pub(crate) fn widened(self, other: Self) -> Self {
        Self {
            file_size: self.file_size.max(other.file_size),
            depth: self.depth.max(other.depth),
            decoded_size: self.decoded_size.max(other.decoded_size),
            expanded_entities: self.expanded_entities.max(other.expanded_entities),
        }
    }

    /// The lower of each.
    pub(crate) fn narrowed(self, other: Self) -> Self {
        Self {
            file_size: self.file_size.min(other.file_size),
            depth: self.depth.min(other.depth),
            decoded_size: self.decoded_size.min(other.decoded_size),
            expanded_entities: self.expanded_entities.min(other.expanded_entities),
        }
    }

    pub(crate) fn check_file_size(self, size: u64) -> Result<(), Diagnostic> {
        if size <= self.file_size { Ok(()) } else { Err(self.too_long()) }
    }

    pub(crate) fn too_long(self) -> Diagnostic {
        let size = spell_size(self.file_size);
        past_limit(format_args!("the scene is larger than {size}"), "max_file_size")
    }

    pub(crate) fn too_deep(self) -> Diagnostic {
        past_limit(format_args!("values are nested deeper than {}", self.depth), "max_depth")
    }

    pub(crate) fn too_large_decoded(self) -> Diagnostic {
        let size = spell_size(self.decoded_size);
        let problem = format_args!("the components take more than {size} once decoded");
        past_limit(problem, "max_decoded_size")
    }

    pub(crate) fn too_many_entities(self) -> Diagnostic {
        let most = self.expanded_entities;
        let problem = format_args!("the prefabs expand to more than {most} entities");
        past_limit(problem, "max_expanded_entities")
    }
}

fn past_limit(problem: std::fmt::Arguments<'_>, option: &str) -> Diagnostic {
    let flag = option.replace('_', "-");
    Diagnostic::error(format_args!(
        "{problem}, which is the limit; `ReadOptions::{option}` or `--{flag}` raises it"
    ))
}

fn spell_size(bytes: u64) -> String {
    let units = [(30, "GiB"), (20, "MiB"), (10, "KiB")];
    match units.into_iter().find(|&(shift, _)| bytes > 0 && bytes.trailing_zeros() >= shift) {
        Some((shift, unit)) => format!("{} {unit}", bytes >> shift),
        None => format!("{bytes} bytes"),
    }
}
