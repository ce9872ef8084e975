//! What each section of snapshot bytes is called, and what it is about.

use crate::binary::container::{Input, push_count, push_index, push_text};

/// In the order of the bytes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Chapter {
    Tick,
    Loads,
    Generations,
    Free,
    Children,
    Parents,
    GroupCount,
    Tables,
    Sparse,
    Isotopes,
    Edges,
    Looks,
    ResourceCount,
    Resources,
    LastRuns,
    Logs,
    /// It can stand in for the logs.
    Sent,
    Annex,
}

use Chapter::*;

impl Chapter {
    pub(super) const ALL: [Self; 18] = [
        Tick,
        Loads,
        Generations,
        Free,
        Children,
        Parents,
        GroupCount,
        Tables,
        Sparse,
        Isotopes,
        Edges,
        Looks,
        ResourceCount,
        Resources,
        LastRuns,
        Logs,
        Sent,
        Annex,
    ];

    /// Whether it is written only between runs.
    pub(super) fn is_bookkeeping(self) -> bool {
        matches!(self, Loads | Looks | LastRuns | Logs | Annex)
    }

    /// For one that has a single section.
    pub(super) fn concern(self) -> Concern {
        match self {
            Isotopes | Edges => Concern::AnyType,
            Generations | Free | Children | Parents | Sent => Concern::of([]),
            _ => Concern::Nothing,
        }
    }
}

/// It is the same in every process of a build.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Label {
    pub(super) chapter: Chapter,
    pub(super) key: Vec<u8>,
    pub(super) part: u32,
}

impl From<Chapter> for Label {
    fn from(chapter: Chapter) -> Self {
        Self { chapter, key: Vec::new(), part: 0 }
    }
}

impl Label {
    pub(crate) fn push(&self, out: &mut Vec<u8>) {
        out.push(self.chapter as u8);
        push_count(out, self.key.len());
        out.extend_from_slice(&self.key);
        push_index(out, self.part as usize);
    }

    pub(crate) fn read(input: &mut Input<'_>) -> Option<Self> {
        let chapter = *Chapter::ALL.get(usize::from(input.read::<u8>()?))?;
        Some(Self { chapter, key: input.blob()?.0.to_vec(), part: input.index()? as u32 })
    }
}

/// What a change of a section may mean.
#[derive(Clone, PartialEq)]
pub(crate) enum Concern {
    /// Alone, it makes no two worlds differ.
    Nothing,
    /// The world differs, and if a field does, it is of a component or resource with one of these names.
    Types(Vec<String>),
    AnyType,
}

impl Concern {
    pub(super) fn of<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        Self::Types(names.into_iter().map(str::to_owned).collect())
    }

    pub(crate) fn covers(&self, name: &str) -> bool {
        match self {
            Self::Nothing => false,
            Self::Types(names) => names.iter().any(|own| own == name),
            Self::AnyType => true,
        }
    }

    pub(crate) fn push(&self, out: &mut Vec<u8>) {
        match self {
            Self::Nothing => out.push(0),
            Self::AnyType => out.push(1),
            Self::Types(names) => {
                out.push(2);
                push_count(out, names.len());
                names.iter().for_each(|name| push_text(out, name));
            }
        }
    }

    pub(crate) fn read(input: &mut Input<'_>) -> Option<Self> {
        Some(match input.read::<u8>()? {
            0 => Self::Nothing,
            1 => Self::AnyType,
            2 => Self::of((0..input.count()?).map(|_| input.text()).collect::<Option<Vec<_>>>()?),
            _ => return None,
        })
    }
}
