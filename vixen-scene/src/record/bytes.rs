//! A recording as bytes.
//!
//! ```text
//! Header, Vixen's version, the catalogue of the program's types
//! the bound, the names of the systems, the files of the prefabs
//! each section: its label, what it concerns, and its bytes after the last frame
//! each frame: its number, its flaw, its steps with their deltas, and the copies of prefabs
//! ```

use std::collections::HashSet;

use vixen_ecs::Entity;

use super::Recording;
use super::tape::{Frame, PrefabCopy, Step, Tape};
use crate::binary::container::{Input, push_count, push_index, push_text};
use crate::binary::delta::patches;
use crate::binary::snapshot::Envelope;
use crate::binary::snapshot::labels::{Concern, Label};
use crate::diagnostic::SceneError;
use crate::live::source_file::SourceFile;
use crate::resolve::ReadOptions;

const RECORDING: Envelope = Envelope {
    magic: *b"\x89VXR\r\n\x1a\n",
    version: 1,
    subject: "the recording's bytes",
    if_foreign: "this is no recording; give what `Recording::to_bytes` has written",
    if_damaged: "copy them again",
    if_of_another_build: "open them with the build that has recorded them",
};

impl Recording {
    /// The recording as bytes, which only the same build of the game can read.
    ///
    /// # Errors
    /// If the last frame that has run could not be recorded.
    pub fn to_bytes(&self) -> Result<Vec<u8>, SceneError> {
        let Tape { most_bytes, authors, prefabs, sections, frames, refusal, .. } = &self.tape;
        if let Some(why) = refusal {
            return Err(SceneError::new(why));
        }
        let mut out = Envelope::begin(self.size());
        push_count(&mut out, *most_bytes);
        push_count(&mut out, authors.len());
        authors.iter().for_each(|author| push_text(&mut out, author));
        push_count(&mut out, prefabs.len());
        prefabs.iter().for_each(|prefab| prefab.push(&mut out));
        push_count(&mut out, sections.labels.len());
        for ((label, concern), bytes) in sections.labels.iter().zip(&sections.state.0) {
            label.push(&mut out);
            concern.push(&mut out);
            push_count(&mut out, bytes.len());
            out.extend_from_slice(bytes);
        }
        push_count(&mut out, frames.len());
        frames.iter().for_each(|frame| push_frame(&mut out, frame));
        Ok(RECORDING.seal(out))
    }

    /// Whether the bytes start as those of a recording do, of whatever build.
    pub fn is_recording(bytes: &[u8]) -> bool {
        RECORDING.is_around(bytes)
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote. Any bytes are safe to pass.
    ///
    /// # Errors
    /// If they are damaged, cut or past the default [limits](ReadOptions::recording_from_bytes), or
    /// come from a program with other types or another Vixen. The error names the first difference.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, SceneError> {
        ReadOptions::new().recording_from_bytes(bytes)
    }
}

impl ReadOptions {
    /// As [`Recording::from_bytes`], within this `max_file_size`, and for each state this `max_decoded_size`.
    pub fn recording_from_bytes(&self, bytes: &[u8]) -> Result<Recording, SceneError> {
        self.limits.check_file_size(bytes.len() as u64)?;
        let input = RECORDING.open(bytes)?;
        let mut tape =
            read_tape(input).ok_or_else(|| RECORDING.damaged("their frames are not valid"))?;
        tape.limits = Some(self.limits);
        tape.last_world()?;
        Ok(Recording { tape })
    }
}

fn push_frame(out: &mut Vec<u8>, frame: &Frame) {
    out.extend(frame.number.to_le_bytes());
    push_text(out, frame.flaw.as_deref().unwrap_or_default());
    push_count(out, frame.steps.len());
    for (index, step) in frame.steps.iter().enumerate() {
        push_index(out, step.author);
        push_count(out, frame.delta(index).len());
        out.extend_from_slice(frame.delta(index));
    }
    push_count(out, frame.copies.len());
    for copy in &frame.copies {
        out.extend(copy.entity.to_bits().to_le_bytes());
        push_index(out, copy.prefab as usize);
        push_index(out, copy.position as usize);
    }
}

fn read_frame(input: &mut Input<'_>, tape: &Tape) -> Option<Frame> {
    let number = input.number()?;
    let flaw = Some(input.text()?.to_owned()).filter(|flaw| !flaw.is_empty());
    let mut frame = Frame { flaw, ..Frame::new(number) };
    for _ in 0..input.count().filter(|&count| count > 0)? {
        let author = input.index().filter(|&author| author < tape.authors.len())?;
        frame.deltas.extend_from_slice(input.blob()?.0);
        frame.steps.push(Step { author, end: frame.deltas.len() });
    }
    for _ in 0..input.count()? {
        let entity = Entity::from_bits(input.number()?);
        let prefab = input.index().filter(|&prefab| prefab < tape.prefabs.len())? as u32;
        frame.copies.push(PrefabCopy { entity, prefab, position: input.index()? as u32 });
    }
    frame.steps.shrink_to_fit();
    frame.deltas.shrink_to_fit();
    Some(frame)
}

fn read_tape(mut input: Input<'_>) -> Option<Tape> {
    let mut tape = Tape::new(input.number()?.try_into().unwrap_or(usize::MAX));
    for index in 0..input.count()? {
        let is_repeated = tape.author_index(input.text()?) != index;
        if is_repeated {
            return None;
        }
    }
    for _ in 0..input.count()? {
        tape.prefabs.push(SourceFile::read(&mut input)?);
    }
    for index in 0..input.count()? {
        let label = Label::read(&mut input)?;
        let concern = Concern::read(&mut input)?;
        let is_repeated = tape.sections.index_of(label, || concern) != index;
        if is_repeated {
            return None;
        }
        tape.sections.state.0[index] = input.blob()?.0.to_vec();
    }
    for _ in 0..input.count()? {
        let frame = read_frame(&mut input, &tape)?;
        tape.size_of_frames += frame.size();
        tape.frames.push_back(frame);
    }
    let is_valid = input.0.is_empty()
        && tape.frames.iter().is_sorted_by(|earlier, later| earlier.number < later.number)
        && has_valid_deltas(&tape);
    is_valid.then_some(tape)
}

/// Whether each delta fits the state after it, and patches no section twice.
fn has_valid_deltas(tape: &Tape) -> bool {
    let mut state = tape.sections.state.clone();
    tape.frames.iter().rev().all(|frame| {
        frame.undo(&mut state).is_some()
            && (0..frame.steps.len()).all(|step| is_without_repeats(frame.delta(step)))
    })
}

fn is_without_repeats(delta: &[u8]) -> bool {
    let mut sections = HashSet::new();
    patches(delta).all(|patch| sections.insert(patch.section))
}
