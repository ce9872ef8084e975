//! Which system has changed a field.

use std::fmt;
use std::sync::Arc;

use vixen_ecs::__dynamic::{parse_handle, path};
use vixen_ecs::{Entity, ErrorKind, Value, registry};

use super::Recording;
use super::playhead::Playhead;
use super::tape::Tape;
use crate::binary::snapshot::probe::Probe;
use crate::diagnostic::SceneError;
use crate::live::snapshot::RECORDED;

/// One change of a field. It comes from [`Recording::writes`].
#[derive(Clone, Debug, PartialEq)]
pub struct FieldWrite {
    frame: u64,
    /// Among those of the frame.
    pub(super) step: usize,
    system: Arc<str>,
    before: Option<Value>,
    after: Option<Value>,
}

impl FieldWrite {
    /// The frame in which it came, or before which it did.
    pub fn frame(&self) -> u64 {
        self.frame
    }

    /// The name of the system, or `"outside"` for a change between runs.
    pub fn system(&self) -> &str {
        &self.system
    }

    /// `None` if the entity did not have the field.
    pub fn before(&self) -> Option<&Value> {
        self.before.as_ref()
    }

    /// `None` if the entity has lost the field, or has been despawned.
    pub fn after(&self) -> Option<&Value> {
        self.after.as_ref()
    }
}

/// Two values differ if they print differently, so a NaN equals itself.
fn shown(value: Option<&Value>) -> String {
    value.map_or_else(|| "nothing".to_owned(), Value::to_string)
}

impl fmt::Display for FieldWrite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [before, after] = [self.before(), self.after()].map(shown);
        write!(f, "frame {}, {}: {before} -> {after}", self.frame, self.system)
    }
}

/// The changes of a field, newest first. It comes from [`Recording::writes`].
#[must_use = "iterators are lazy"]
pub struct FieldWrites<'r> {
    tape: &'r Tape,
    playhead: Playhead,
    probe: Probe<'r>,
    /// The path within the component.
    fields: String,
    /// That at the playhead.
    value: Option<Value>,
}

impl Recording {
    /// Each change of the field at `path`, such as `Walker.speed`, newest first. For
    /// `Entity::NONE`, the path is of a resource. A write of the value that was there is no change.
    ///
    /// It works back through the frames as it is asked, so the last few come quickly.
    ///
    /// # Errors
    /// If the path names no component, or a field that it has not.
    pub fn writes(&self, entity: Entity, path: &str) -> Result<FieldWrites<'_>, SceneError> {
        let mut find_target = |spelt: &str| {
            let found = parse_handle(spelt).or_else(|| self.entity_with_id(&path::read_id(spelt)));
            found.ok_or_else(|| "write an id that the recording has, or a handle, as `3v1`".into())
        };
        let split = if entity == Entity::NONE {
            let split = registry().split_resource_path(path);
            split.map(|(info, fields)| (info, info.component_type().into(), fields))
        } else {
            registry().split_path(path, &mut find_target)
        };
        let (info, attachment, fields) = split.map_err(SceneError::new)?;
        // What lies in a list, a map or an enum may be there at one time and not at another.
        if let Some(zero) = info.zero().get(0).reflect()
            && let Err(error) = path::resolve_fixed(zero, fields)
            && error.kind() == ErrorKind::UnknownName
        {
            return Err(SceneError::new(error));
        }
        let tape = &self.tape;
        let mut writes = FieldWrites {
            tape,
            playhead: Playhead::at_end(tape),
            probe: Probe::new(&tape.sections, &RECORDED, tape.options().limits, entity, attachment),
            fields: fields.to_owned(),
            value: None,
        };
        writes.value = writes.read();
        Ok(writes)
    }
}

impl FieldWrites<'_> {
    /// What the field was before the changes that have been given so far. At first, that is its last value.
    pub fn value(&self) -> Option<&Value> {
        self.value.as_ref()
    }

    fn read(&mut self) -> Option<Value> {
        let (values, row) = self.probe.read(&self.playhead.state)?;
        let component = values.get(row).reflect()?;
        let route = path::resolve(component, &self.fields).ok()?;
        path::follow(component, &route).map(Value::of)
    }
}

impl Iterator for FieldWrites<'_> {
    type Item = FieldWrite;

    fn next(&mut self) -> Option<FieldWrite> {
        loop {
            let passed = self.playhead.back(self.tape)?;
            if !self.probe.is_touched(&self.playhead.state, passed.delta()) {
                continue;
            }
            let before = self.read();
            let after = std::mem::replace(&mut self.value, before.clone());
            if shown(before.as_ref()) != shown(after.as_ref()) {
                let frame = passed.frame.number;
                let system = self.tape.author_of(passed.frame, passed.step).clone();
                return Some(FieldWrite { frame, step: passed.step, system, before, after });
            }
        }
    }
}

impl fmt::Debug for FieldWrites<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FieldWrites").field("value", &self.value).finish_non_exhaustive()
    }
}
