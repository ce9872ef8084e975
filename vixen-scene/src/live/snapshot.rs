//! Snapshots as bytes, and how those carry the hidden components.

use std::any::Any;
use std::num::NonZeroU32;
use std::sync::Arc;

use vixen_ecs::__dynamic::{ComponentType, Stored, Values, include, included};
use vixen_ecs::{Opt, Snapshot};

use super::id_index::IdIndex;
use super::namesakes::LateNaming;
use super::origin::{LevelKey, LevelRow, OwnedOrigin, Stamp, Unknowns};
use super::resources::UnknownResources;
use super::root::Root;
use super::source_file::SourceFile;
use crate::binary::snapshot::{self, HiddenType, Input, push_count, push_text};
use crate::contents::Unknown;
use crate::diagnostic::{Limits, SceneError};
use crate::document::{Address, PartIndex, RowId};
use crate::resolve::ReadOptions;
use crate::syntax::{self, pieces};

/// Takes a [`Snapshot`] to another process or machine that runs the same build of the game, such
/// as that of a player who joins late. The trait is sealed.
///
/// Unlike a save game, the bytes are exact: they have the handles, every order, the change ticks,
/// and the unread events with each reader's place. Transient values and skipped fields come back
/// as zero, and [`World::restore`](vixen_ecs::World::restore) has hooks fill them.
///
/// ```
/// # use {bytemuck::Zeroable, vixen_ecs::prelude::*};
/// use vixen_scene::SnapshotBytes;
///
/// #[derive(Clone, Zeroable, Component)]
/// struct Score(u32);
///
/// let mut host = World::new();
/// host.spawn(Score(7));
/// let bytes = host.snapshot().to_bytes()?;
///
/// let mut guest = World::new();
/// guest.restore(&Snapshot::from_bytes(&bytes)?);
/// assert_eq!(guest.checksum(), host.checksum());
/// assert_eq!(guest.spawn(()), host.spawn(()));
/// # Ok::<(), vixen_scene::SceneError>(())
/// ```
pub trait SnapshotBytes: sealed::Sealed {
    /// The snapshot as bytes, without the resources that are only
    /// [included](vixen_ecs::World::include_in_snapshots).
    ///
    /// # Errors
    /// If it has a generic component that is not registered, an unread event that does not derive
    /// `Event`, or a `Foreign` value that would not read back. The error names the type.
    fn to_bytes(&self) -> Result<Vec<u8>, SceneError>;

    /// Reads what [`to_bytes`](Self::to_bytes) wrote. Any bytes are safe to pass.
    ///
    /// # Errors
    /// If they are damaged, cut or past the default [limits](ReadOptions::snapshot_from_bytes), or
    /// come from a program with other types or another Vixen. The error names the first difference.
    fn from_bytes(bytes: &[u8]) -> Result<Snapshot, SceneError>;
}

impl SnapshotBytes for Snapshot {
    fn to_bytes(&self) -> Result<Vec<u8>, SceneError> {
        Ok(snapshot::write(self, &annex(included(self)), &HIDDEN)?)
    }

    fn from_bytes(bytes: &[u8]) -> Result<Snapshot, SceneError> {
        ReadOptions::new().snapshot_from_bytes(bytes)
    }
}

impl ReadOptions {
    /// As [`SnapshotBytes::from_bytes`], within this `max_file_size` and `max_decoded_size`.
    pub fn snapshot_from_bytes(&self, bytes: &[u8]) -> Result<Snapshot, SceneError> {
        let annex = ComponentType::of::<Unknowns>();
        let (mut snapshot, annex) = snapshot::read(bytes, annex, &HIDDEN, self.limits)?;
        let unknowns = each(&annex).find_map(|Unknowns(kept)| kept.as_ref().cloned());
        include(&mut snapshot, unknowns.filter(|kept| !kept.is_empty()).map(UnknownResources));
        include(&mut snapshot, Some(IdIndex::default()));
        Ok(snapshot)
    }
}

/// What travels beside a snapshot.
fn annex(unknowns: Option<&UnknownResources>) -> Values {
    Values::one(Unknowns(unknowns.map(|UnknownResources(kept)| kept.clone()).into()))
}

#[cfg(feature = "record")]
pub(crate) fn annex_of(world: &vixen_ecs::World) -> Values {
    annex(world.resource().ok())
}

mod sealed {
    pub trait Sealed {}

    impl Sealed for vixen_ecs::Snapshot {}
}

pub(crate) const HIDDEN: [HiddenType; 4] = [
    HiddenType {
        ty: ComponentType::of::<Stamp>,
        write: write_sources,
        read: read_sources,
        footprint: size_of::<OwnedOrigin>() + 64,
    },
    HiddenType {
        ty: ComponentType::of::<Root>,
        write: write_roots,
        read: read_roots,
        footprint: 0,
    },
    HiddenType {
        ty: ComponentType::of::<Unknowns>,
        write: write_unknowns,
        read: read_unknowns,
        footprint: 64,
    },
    HiddenType {
        ty: ComponentType::of::<LateNaming>,
        write: write_late_namings,
        read: read_late_namings,
        footprint: 0,
    },
];

fn each<T: Stored>(values: &Values) -> impl Iterator<Item = &T> {
    let value = |row| (values.get(row) as &dyn Any).downcast_ref().expect("it is of this type");
    (0..values.len()).map(value)
}

fn read_each<T: Stored>(count: usize, mut read: impl FnMut() -> Option<T>) -> Option<Values> {
    let all: Vec<_> = (0..count).map(|_| read()).collect::<Option<_>>()?;
    Some(Values::collect(all.into_iter()))
}

fn push_numbers<const N: usize>(out: &mut Vec<u8>, numbers: [u64; N]) {
    out.extend(numbers.into_iter().flat_map(u64::to_le_bytes));
}

fn read_u32(input: &mut Input<'_>) -> Option<u32> {
    input.number()?.try_into().ok()
}

/// The bits of the byte that an origin starts with.
const HAS_ID: u8 = 1;
const HAS_ROW: u8 = 2;
/// It is [`next_after`] the one before, as nearly all are.
const IS_NEXT: u8 = 4;

/// The origin of the next entity of the same file, without an id.
fn next_after(origin: &OwnedOrigin) -> OwnedOrigin {
    let next_row = |row: LevelRow| LevelRow { position: row.position.wrapping_add(1), ..row };
    let next_address = |address: Address| Address { row: address.row.plus(1), ..address };
    OwnedOrigin {
        id: None,
        position: origin.position.wrapping_add(1),
        address: origin.address.map(next_address),
        row: origin.row.map(next_row),
        ..*origin
    }
}

fn write_sources(out: &mut Vec<u8>, values: &Values) {
    let mut expected = OwnedOrigin::UNLOADED;
    for source in each::<Stamp>(values) {
        let origin = source.without_id();
        let id = source.origin().id;
        let bit = |bit, is_set: bool| if is_set { bit } else { 0 };
        let is_next = origin == expected;
        out.push(
            bit(HAS_ID, id.is_some()) | bit(HAS_ROW, origin.row.is_some()) | bit(IS_NEXT, is_next),
        );
        if let Some(id) = id {
            push_text(out, id);
        }
        if !is_next {
            let OwnedOrigin { load, position, address, .. } = origin;
            let row = address.map_or(0, |address| address.row.0.get());
            let part = address.and_then(|address| address.part).map_or(0, |part| part.0.get());
            push_numbers(out, [load, position.into(), row.into(), part.into()]);
            if let Some(LevelRow { level, layout, position }) = origin.row {
                push_numbers(out, [level.load, level.index.into(), layout, position.into()]);
            }
        }
        expected = next_after(&origin);
    }
}

fn read_origin(input: &mut Input<'_>, flags: u8) -> Option<OwnedOrigin> {
    let load = input.number()?;
    let position = read_u32(input)?;
    let row = NonZeroU32::new(read_u32(input)?).map(RowId);
    let part = NonZeroU32::new(read_u32(input)?).map(PartIndex);
    let address = row.map(|row| Address { row, part });
    let mut origin = OwnedOrigin { id: None, load, position, address, row: None };
    if flags & HAS_ROW != 0 {
        let level = LevelKey { load: input.number()?, index: read_u32(input)? };
        origin.row = Some(LevelRow { level, layout: input.number()?, position: read_u32(input)? });
    }
    Some(origin)
}

fn read_sources(input: &mut Input<'_>, count: usize, _: Limits) -> Option<Values> {
    let mut expected = OwnedOrigin::UNLOADED;
    let mut origins = Vec::new();
    for _ in 0..count {
        let flags = input.read::<u8>()?;
        let id = if flags & HAS_ID != 0 { Some(input.text()?.into()) } else { None };
        let origin = if flags & IS_NEXT != 0 { expected } else { read_origin(input, flags)? };
        expected = next_after(&origin);
        origins.push(OwnedOrigin { id, ..origin });
    }
    Some(Values::collect(Stamp::of_each(origins)))
}

/// As [`HIDDEN`], but a root keeps the name of its file, which is no business of another player.
#[cfg(feature = "record")]
pub(crate) const RECORDED: [HiddenType; 4] = {
    let [stamps, roots, unknowns, late_namings] = HIDDEN;
    [stamps, HiddenType { write: write_roots_with_files, ..roots }, unknowns, late_namings]
};

/// A root's prefabs and its latest scene stay behind. `adopt` gives them back.
fn push_root(out: &mut Vec<u8>, root: &Root) {
    let Limits { file_size, depth, decoded_size, expanded_entities } = root.limits;
    push_numbers(out, [root.load, root.version]);
    push_numbers(out, [file_size, depth as u64, decoded_size, expanded_entities.into()]);
}

fn write_roots(out: &mut Vec<u8>, values: &Values) {
    for root in each::<Root>(values) {
        push_root(out, root);
        out.push(false.into());
    }
}

#[cfg(feature = "record")]
fn write_roots_with_files(out: &mut Vec<u8>, values: &Values) {
    for root in each::<Root>(values) {
        push_root(out, root);
        out.push(root.file.is_some().into());
        if let Opt::Some(file) = &root.file {
            file.push(out);
        }
    }
}

/// The bytes raise no limit beyond the reader's `own`.
fn read_roots(input: &mut Input<'_>, count: usize, own: Limits) -> Option<Values> {
    read_each(count, || {
        let load = input.number()?;
        let version = input.number()?;
        let options = ReadOptions::new()
            .max_file_size(input.number()?)
            .max_depth(input.number()?.try_into().ok()?)
            .max_decoded_size(input.number()?)
            .max_expanded_entities(read_u32(input)?);
        let limits = options.limits.narrowed(own.widened(Limits::DEFAULT));
        let mut root = Root::bare(load, version, limits);
        if input.flag()? {
            root.file = Opt::Some(SourceFile::read(input)?);
        }
        Some(root)
    })
}

fn write_late_namings(out: &mut Vec<u8>, values: &Values) {
    for &LateNaming(number) in each(values) {
        push_numbers(out, [number]);
    }
}

fn read_late_namings(input: &mut Input<'_>, count: usize, _: Limits) -> Option<Values> {
    read_each(count, || input.number().map(LateNaming))
}

fn write_unknowns(out: &mut Vec<u8>, values: &Values) {
    for Unknowns(kept) in each(values) {
        let kept = kept.as_ref().map_or(&[][..], |kept| kept);
        push_count(out, kept.len());
        for Unknown { name, text, is_disabled } in kept {
            push_text(out, name);
            push_text(out, text);
            out.push((*is_disabled).into());
        }
    }
}

/// A save has an unknown component's text as it is, so that must be one value and nothing else.
fn is_one_value(text: &str, limits: Limits) -> bool {
    let (tree, failure) = syntax::parse(text, limits, None);
    failure.is_none()
        && tree.root().is_some_and(|root| root.source() == text)
        && pieces::depth(text) <= limits.depth
}

fn read_unknowns(input: &mut Input<'_>, count: usize, limits: Limits) -> Option<Values> {
    read_each(count, || {
        let mut kept = Vec::new();
        for _ in 0..input.count()? {
            let name = input.text()?.to_owned();
            let text = input.text().filter(|text| is_one_value(text, limits))?.to_owned();
            kept.push(Unknown { name, text, is_disabled: input.flag()? });
        }
        let is_sorted = kept.is_sorted_by(|a, b| a.name < b.name);
        if is_sorted { Some(Unknowns(Opt::Some(Arc::from(kept)))) } else { None }
    })
}
