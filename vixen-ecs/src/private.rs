//! What the code that the derives and macros write needs. It is no API, and may change in any
//! release, since the derives' version is pinned to this crate's.

pub use bytemuck::Zeroable;
pub use inventory;

pub use crate::__submit as submit;
pub use crate::component::{
    DeclaresEvent, DeclaresKind, Descriptor, IdCell, Key, KeyCodec, KeyName, KeyShape, KindInfo,
    NamesState, Reflection, RelationRules, Role, Spellings, Stored, Waiting,
};
pub use crate::probe::{
    HasCopy, HasDefault, HasEquality, HasReflectedDefault, NoCopy, NoDefault, NoEquality,
    NoReflectedDefault, Probe,
};
pub use crate::reflect::pack::{Packer, Unpacker};
pub use crate::reflect::{Access, Fields, Hint, IsKey, KindId, Shape, Style};
pub use crate::registry::{Registration, Registrations};
pub use crate::storage::{
    BundleInfo, BundlePieces, ComponentType, Locate, LooseEdges, RawBundle, Take,
};
pub use crate::system::{Composite, Declarer, ReadOnlyParam, Supplier};
pub use crate::world::{BuildsKind, DerivedEvent, DerivedState, Optional, Required, Spawner};

use crate::{Bundle, Reflect};

pub mod query {
    pub use crate::query::{Context, NamedTerms, Processor, Sets, Term, TermsOf, TypeKey, Use};
    pub use crate::storage::{Location, Sight, Storage, TableId};
}

pub mod zero {
    pub use crate::reflect::zero::{Nesting, Zeroes, replace};
}

/// The derives reach each field through this alone, so that a field which is not `Reflect` gives
/// one error.
#[inline]
pub const fn reflection<T: Reflect>() -> Reflection<T> {
    Reflection::EVIDENCE
}

pub const fn expect_bundle<B: Bundle>() {}
