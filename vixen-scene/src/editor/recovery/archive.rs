//! The bytes in which unsaved work is kept.
//!
//! After a first line with the version, each section is a line with its length and its name, and
//! then that many bytes. The work comes first, so that a person can copy it out.

use std::collections::HashSet;

use crate::diagnostic::SceneError;

const FIRST_LINE: &str = "Vixen unsaved work, version 1\n";

#[derive(Debug, PartialEq)]
pub(super) struct Archive {
    /// What saving would have written, and what the file had.
    pub(super) work: Vec<u8>,
    pub(super) base: Vec<u8>,
    /// How many entities the base has, and which of them each one of the work is.
    pub(super) base_len: usize,
    pub(super) partners: Vec<Option<usize>>,
    /// What each prefab had, by its path from the level.
    pub(super) prefabs: Vec<(String, Vec<u8>)>,
}

impl Archive {
    pub(super) fn to_bytes(&self) -> Vec<u8> {
        let mut numbers = self.base_len.to_string();
        for partner in &self.partners {
            numbers += &partner.map_or(" -".to_owned(), |partner| format!(" {partner}"));
        }
        let own =
            [("work", &self.work[..]), ("base", &self.base), ("partners", numbers.as_bytes())];
        let prefabs = self.prefabs.iter().map(|(path, bytes)| (&path[..], &bytes[..]));
        let mut all = Vec::from(FIRST_LINE);
        for (name, bytes) in own.into_iter().chain(prefabs) {
            all.extend(format!("{} {name}\n", bytes.len()).bytes());
            all.extend(bytes);
            all.push(b'\n');
        }
        all
    }

    pub(super) fn read(bytes: &[u8]) -> Result<Self, SceneError> {
        let Some(sections) = bytes.strip_prefix(FIRST_LINE.as_bytes()) else {
            return Err(SceneError::new(
                "this work was kept by another version of the editor; open it with that",
            ));
        };
        Self::of_sections(sections).ok_or_else(|| {
            SceneError::new(
                "the file is damaged; the level's text is at its start, and can be copied out",
            )
        })
    }

    fn of_sections(mut rest: &[u8]) -> Option<Self> {
        let mut sections = Vec::new();
        while !rest.is_empty() {
            let (line, after) = rest.split_at(rest.iter().position(|&byte| byte == b'\n')? + 1);
            let (length, name) =
                str::from_utf8(line).ok()?.trim_end_matches('\n').split_once(' ')?;
            let (bytes, after) = after.split_at_checked(length.parse().ok()?)?;
            sections.push((name.to_owned(), bytes.to_vec()));
            rest = after.strip_prefix(b"\n")?;
        }
        let mut sections = sections.into_iter();
        let [work, base, numbers] = [sections.next()?.1, sections.next()?.1, sections.next()?.1];
        let mut numbers = str::from_utf8(&numbers).ok()?.split(' ');
        let base_len = numbers.next()?.parse().ok()?;
        let mut met = HashSet::new();
        let partner = |number: &str| match number {
            "-" => Some(None),
            _ => number
                .parse()
                .ok()
                .filter(|&partner| partner < base_len && met.insert(partner))
                .map(Some),
        };
        let partners = numbers.map(partner).collect::<Option<_>>()?;
        Some(Self { work, base, base_len, partners, prefabs: sections.collect() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bytes_come_back_whole_and_damaged_ones_never_panic() {
        let archive = Archive {
            work: "(entities: [()])\n".into(),
            base: vec![0, 255, b'\n'],
            base_len: 12,
            partners: vec![Some(11), None, Some(0)],
            prefabs: vec![("props/a lamp.ron".to_owned(), "()".into())],
        };
        let bytes = archive.to_bytes();
        assert_eq!(Archive::read(&bytes).unwrap(), archive);
        for at in 0..bytes.len() {
            assert!(Archive::read(&bytes[..at]).map_or(true, |cut| cut != archive));
            for byte in [b'9', b' ', b'\n', 255] {
                let mut damaged = bytes.clone();
                damaged[at] = byte;
                if let Ok(read) = Archive::read(&damaged) {
                    assert!(read.partners.iter().flatten().all(|&partner| partner < read.base_len));
                }
            }
        }
    }
}
