//! Reading a value of an old file as a type that the migration names.

use bytemuck::Zeroable;
use vixen_ecs::__dynamic::walk;
use vixen_ecs::Reflect;

use super::read_alone;
use crate::diagnostic::{Diagnostic, SceneError};
use crate::migration::{OldEntity, with_node};
use crate::syntax::Form;

impl OldEntity {
    /// What is written at `path`, read as a load would read a `T`. So `120`, `120.0` and `(120)`
    /// are all the same `u32`. Read a reference as a `Text`, which is its id.
    ///
    /// # Errors
    /// If something is written there that is no `T`.
    pub fn get_as<T: Reflect + Zeroable>(&self, path: &str) -> Result<Option<T>, SceneError> {
        let refuse = |why: &str| {
            SceneError::from(
                Diagnostic::error(format_args!("cannot read `{path}`: {why}")).within(None, path),
            )
        };
        let Some(text) = self.text_at(path) else { return Ok(None) };
        let mut value = T::zeroed();
        if walk::can_refer_to_entities((&value as &dyn Reflect).info()) {
            return Err(refuse(
                "a migration has no entities, so read a reference as an `Opt<Text>`",
            ));
        }
        let read = with_node(&text, |node| {
            // It may have been a newtype, whose brackets are optional.
            read_alone(&mut value, node).or_else(|why| {
                let inner =
                    node.only_child().filter(|_| node.form == Form::Tuple).ok_or(why.clone())?;
                value = T::zeroed();
                read_alone(&mut value, inner).map_err(|_| why)
            })
        });
        match read.unwrap_or_else(|| Err("it is not RON".into())) {
            Err(why) if !self.is_probe() => Err(refuse(&why)),
            _ => Ok(Some(value)),
        }
    }

    /// As [`get_as`](Self::get_as), and then [`take`](Self::take).
    ///
    /// # Errors
    /// As `get_as`. Nothing is taken then.
    pub fn take_as<T: Reflect + Zeroable>(&mut self, path: &str) -> Result<Option<T>, SceneError> {
        let value = self.get_as(path)?;
        self.take(path);
        Ok(value)
    }
}
