//! Reading and writing resources in systems.

use std::fmt;
use std::ops::{Deref, DerefMut};

use super::{Frame, RawParam, ReadOnlyParam, SystemParam};
use crate::query::TypeKey;
use crate::storage::Tick;
use crate::system::claims::{Claim, Claims};
use crate::system::curiosity::Question;

/// A system parameter that reads a resource. A run fails if the resource is missing, unless the
/// parameter is an `Option<Res<R>>`.
pub struct Res<'w, R> {
    value: &'w R,
    changed: Tick,
    question: Question<'w>,
}

/// A system parameter that writes a resource. A run fails if the resource is missing, unless the
/// parameter is an `Option<ResMut<R>>`.
pub struct ResMut<'w, R> {
    value: &'w mut R,
    changed: &'w mut Tick,
    now: Tick,
    question: Question<'w>,
}

impl<'w, R: Send + Sync + 'static> Res<'w, R> {
    /// # Safety
    /// As [`RawParam::fetch`].
    #[inline]
    unsafe fn find(frame: &Frame<'w>) -> Option<Self> {
        let (value, changed) = frame.world.resources.get_timed()?;
        Some(Self { value, changed, question: Question::of(frame) })
    }

    /// Whether the resource has been inserted or written since the last run in which this system
    /// asked that of any resource. The first time, it has.
    ///
    /// A [`ResMut`] counts as a write only if it is written through.
    ///
    /// ```
    /// # use vixen_ecs::prelude::*;
    /// struct Score(u32);
    /// struct Label(String);
    ///
    /// let show = |score: Res<Score>, mut label: ResMut<Label>| label.0 += &score.0.to_string();
    /// let mut schedule = Schedule::new().add_system(show.run_if(|score: Res<Score>| score.is_changed()));
    /// let mut world = World::new();
    /// world.insert_resource(Score(1));
    /// world.insert_resource(Label(String::new()));
    /// schedule.run(&mut world)?;
    /// schedule.run(&mut world)?;
    /// world.resource_mut::<Score>()?.0 = 2;
    /// schedule.run(&mut world)?;
    /// assert_eq!(world.resource::<Label>()?.0, "12");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    pub fn is_changed(&self) -> bool {
        self.changed > self.question.ask()
    }
}

impl<'w, R: Send + Sync + 'static> ResMut<'w, R> {
    /// # Safety
    /// As [`RawParam::fetch`].
    #[inline]
    unsafe fn find(frame: &Frame<'w>) -> Option<Self> {
        // SAFETY: the caller's promise.
        let (value, changed) = unsafe { frame.world.resources.get_unchecked_mut() }?;
        Some(Self { value, changed, now: frame.this_run, question: Question::of(frame) })
    }

    /// As [`Res::is_changed`].
    #[inline]
    pub fn is_changed(&self) -> bool {
        *self.changed > self.question.ask()
    }
}

impl<R> DerefMut for ResMut<'_, R> {
    #[inline]
    fn deref_mut(&mut self) -> &mut R {
        *self.changed = self.now;
        self.value
    }
}

impl<R> ReadOnlyParam for Res<'_, R> {}
impl<R> ReadOnlyParam for Option<Res<'_, R>> {}

macro_rules! resource_param {
    ($param:ident, writes: $writes:literal) => {
        impl<R: Send + Sync + 'static> SystemParam for Option<$param<'_, R>> {}

        impl<R: Send + Sync + 'static> RawParam for Option<$param<'_, R>> {
            type State = ();
            type Item<'w> = Option<$param<'w, R>>;

            fn declare(claims: &mut Claims) {
                claims.add(Claim::Resource {
                    key: TypeKey::of::<R>(),
                    writes: $writes,
                    is_required: false,
                });
            }

            #[inline]
            unsafe fn fetch<'w>(_: &'w mut (), frame: &mut Frame<'w>) -> Self::Item<'w> {
                // SAFETY: the caller's promise.
                unsafe { $param::find(frame) }
            }
        }

        impl<R: Send + Sync + 'static> SystemParam for $param<'_, R> {}

        impl<R: Send + Sync + 'static> RawParam for $param<'_, R> {
            type State = ();
            type Item<'w> = $param<'w, R>;

            fn declare(claims: &mut Claims) {
                claims.add(Claim::Resource {
                    key: TypeKey::of::<R>(),
                    writes: $writes,
                    is_required: true,
                });
            }

            #[inline]
            unsafe fn fetch<'w>(_: &'w mut (), frame: &mut Frame<'w>) -> Self::Item<'w> {
                // SAFETY: the caller's promise.
                unsafe { $param::find(frame) }.expect("resources are checked before a run")
            }
        }

        impl<R> Deref for $param<'_, R> {
            type Target = R;

            #[inline]
            fn deref(&self) -> &R {
                self.value
            }
        }

        impl<R: fmt::Debug> fmt::Debug for $param<'_, R> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.value.fmt(f)
            }
        }
    };
}

resource_param!(Res, writes: false);
resource_param!(ResMut, writes: true);
