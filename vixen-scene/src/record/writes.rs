//! Which system has changed a field.

use std::fmt;
use std::sync::Arc;

use vixen_ecs::__dynamic::ComponentType;
use vixen_ecs::__dynamic::path::resolve_fixed;
use vixen_ecs::{Entity, ErrorKind, Value, World, registry};

use super::Recording;
use super::past::{Earlier, Past};
use super::tape::Tape;
use crate::diagnostic::SceneError;
use crate::live::entity_with_id;
use crate::live::origin::Stamp;

/// One change of a field. It comes from [`Recording::writes`].
#[derive(Clone, Debug, PartialEq)]
pub struct FieldWrite {
    frame: u64,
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
    field: Field,
    past: Past<'r>,
    /// That after the next step of `past`.
    value: Option<Value>,
}

struct Field {
    entity: Entity,
    path: String,
    /// The names of the types on which its value depends.
    subjects: Vec<&'static str>,
}

impl Field {
    fn new(entity: Entity, path: &str) -> Result<Self, vixen_ecs::Error> {
        let (info, fields) = if entity == Entity::NONE {
            registry().split_resource_path(path)?
        } else {
            let (info, _, fields) = registry().split_path(path, &mut |_| Ok(Entity::NONE))?;
            (info, fields)
        };
        // What lies in a list, a map or an enum may be there at one time and not at another.
        if let Some(zero) = info.zero().get(0).reflect()
            && let Err(error) = resolve_fixed(zero, fields)
            && error.kind() == ErrorKind::UnknownName
        {
            return Err(error);
        }
        let mut subjects = vec![info.name()];
        if info.is_relation() {
            // The path may name the target by an id, which can change.
            subjects.push(ComponentType::of::<Stamp>().name);
        }
        Ok(Self { entity, path: path.to_owned(), subjects })
    }

    fn read(&self, world: &World) -> Result<Value, vixen_ecs::Error> {
        match self.entity {
            Entity::NONE => world.resource_field(&self.path),
            entity => world.field(entity, &self.path),
        }
    }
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
        let tape = &self.tape;
        let field = Field::new(entity, path).map_err(SceneError::new)?;
        let value = field.read(&tape.last_world()?).ok();
        Ok(FieldWrites { tape, past: Past::new(tape, field.subjects.clone()), field, value })
    }

    /// The last entity in the recording to have had this id, even if it has been despawned.
    pub fn entity_with_id(&self, id: &str) -> Option<Entity> {
        let earlier = Past::new(&self.tape, vec![ComponentType::of::<Stamp>().name]);
        let mut worlds = self.tape.last_world().into_iter().chain(earlier.map(|step| step.world));
        worlds.find_map(|world| entity_with_id(&world, id))
    }
}

impl FieldWrites<'_> {
    /// What the field was before the changes that have been given so far. At first, that is its last value.
    pub fn value(&self) -> Option<&Value> {
        self.value.as_ref()
    }
}

impl Iterator for FieldWrites<'_> {
    type Item = FieldWrite;

    fn next(&mut self) -> Option<FieldWrite> {
        self.past.find_map(|Earlier { frame, step, world }| {
            let before = self.field.read(&world).ok();
            let after = std::mem::replace(&mut self.value, before.clone());
            let system = self.tape.authors[frame.steps[step].author].clone();
            let is_change = shown(before.as_ref()) != shown(after.as_ref());
            is_change.then_some(FieldWrite { frame: frame.number, system, before, after })
        })
    }
}

impl fmt::Debug for FieldWrites<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FieldWrites").field("path", &self.field.path).finish_non_exhaustive()
    }
}
