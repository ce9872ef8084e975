//! Values of which a world has at most one for each type.

use std::any::{Any, TypeId};
use std::cell::UnsafeCell;
use std::ptr;

use rustc_hash::FxHashMap;

use super::Tick;
use crate::component::{AnyComponent, Stored};
use crate::unwind::FirstPanic;

pub type AnyResource = dyn Any + Send + Sync;

/// What can be done with a derived resource whose type is known only at run time.
#[derive(Clone, Copy)]
pub struct ResourceType {
    pub view: fn(&AnyResource) -> &dyn AnyComponent,
    /// A clone.
    pub boxed: fn(&dyn AnyComponent) -> Box<AnyResource>,
    pub copy: CopyFn,
}

impl ResourceType {
    pub const fn of<T: Stored>() -> Self {
        Self {
            view: |any| any.downcast_ref::<T>().expect("resources go by type"),
            boxed: |value| {
                Box::new((value as &dyn Any).downcast_ref::<T>().expect("it is a `T`").clone())
            },
            copy: copy_resource::<T>,
        }
    }
}

/// Clones a resource, into the box of an earlier clone if there is one.
pub type CopyFn = fn(&AnyResource, Option<Box<AnyResource>>) -> Box<AnyResource>;

pub fn copy_resource<R: Clone + Send + Sync + 'static>(
    source: &AnyResource,
    kept: Option<Box<AnyResource>>,
) -> Box<AnyResource> {
    let source: &R = source.downcast_ref().expect("resources go by type");
    match kept.map(<Box<AnyResource>>::downcast::<R>) {
        Some(Ok(mut kept)) => {
            (*kept).clone_from(source);
            kept
        }
        _ => Box::new(source.clone()),
    }
}

#[derive(Default)]
pub struct Resources(FxHashMap<TypeId, ResourceCell>);

/// Lets systems that share `&Resources` write to different resources.
struct ResourceCell {
    value: UnsafeCell<Box<AnyResource>>,
    /// When it was last written. It is borrowed with the value.
    changed: UnsafeCell<Tick>,
}

// SAFETY: the resource is `Sync`, and `get_unchecked_mut` asks for exclusive use.
unsafe impl Sync for ResourceCell {}

impl Resources {
    #[inline]
    pub fn contains(&self, id: TypeId) -> bool {
        self.0.contains_key(&id)
    }

    /// Adds or replaces, and returns the old one.
    pub fn insert(&mut self, resource: Box<AnyResource>, now: Tick) -> Option<Box<AnyResource>> {
        let id = <dyn Any>::type_id(&*resource);
        let cell = ResourceCell { value: UnsafeCell::new(resource), changed: UnsafeCell::new(now) };
        Some(self.0.insert(id, cell)?.value.into_inner())
    }

    pub fn remove(&mut self, id: TypeId) -> Option<Box<AnyResource>> {
        Some(self.0.remove(&id)?.value.into_inner())
    }

    /// A resource, and when it was last written.
    #[inline]
    pub fn get_any_timed(&self, id: TypeId) -> Option<(&AnyResource, Tick)> {
        let cell = self.0.get(&id)?;
        // SAFETY: whoever calls `get_unchecked_mut` promises that this is not called meanwhile.
        Some(unsafe { (&**cell.value.get(), *cell.changed.get()) })
    }

    #[inline]
    pub fn get_any(&self, id: TypeId) -> Option<&AnyResource> {
        Some(self.get_any_timed(id)?.0)
    }

    #[inline]
    pub fn get_timed<R: Any>(&self) -> Option<(&R, Tick)> {
        let (value, changed) = self.get_any_timed(TypeId::of::<R>())?;
        // SAFETY: `insert` keeps each resource under the id of its own type.
        Some((unsafe { &*ptr::from_ref(value).cast() }, changed))
    }

    #[inline]
    pub fn get<R: Any>(&self) -> Option<&R> {
        Some(self.get_timed()?.0)
    }

    #[inline]
    pub fn get_any_mut(&mut self, id: TypeId) -> Option<&mut AnyResource> {
        Some(&mut **self.0.get_mut(&id)?.value.get_mut())
    }

    /// This counts as no write.
    #[inline]
    pub fn get_mut<R: Any>(&mut self) -> Option<&mut R> {
        // SAFETY: `self` is borrowed mutably.
        Some(unsafe { self.get_unchecked_mut() }?.0)
    }

    #[inline]
    pub fn write<R: Any>(&mut self, now: Tick) -> Option<&mut R> {
        // SAFETY: `self` is borrowed mutably.
        let (value, changed) = unsafe { self.get_unchecked_mut() }?;
        *changed = now;
        Some(value)
    }

    /// # Safety
    /// Nothing else uses `R` while the result lives.
    #[inline]
    #[allow(clippy::mut_from_ref)]
    pub unsafe fn get_unchecked_mut<R: Any>(&self) -> Option<(&mut R, &mut Tick)> {
        let cell = self.0.get(&TypeId::of::<R>())?;
        // SAFETY: the caller's promise, and the type is as in `get_timed`.
        Some(unsafe { (&mut *(&raw mut **cell.value.get()).cast(), &mut *cell.changed.get()) })
    }

    /// For a world that has gone back to `now`. What was written later counts as written then.
    pub fn go_back_to(&mut self, now: Tick) {
        for cell in self.0.values_mut() {
            let changed = cell.changed.get_mut();
            *changed = now.min(*changed);
        }
    }
}

/// Unlike a `Vec`, a map leaks the rest of its values once the `Drop` of one panics.
impl Drop for Resources {
    fn drop(&mut self) {
        let mut panic = FirstPanic::default();
        self.0.drain().for_each(|resource| _ = panic.catch(|| drop(resource)));
        // A second panic would abort the process.
        if !std::thread::panicking() {
            panic.resume();
        }
    }
}
