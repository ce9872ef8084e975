//! Structs of terms. Each is the tuple of its fields, but for what it hands out.

#![doc(hidden)]

use super::QueryData;

/// What `#[derive(QueryData)]` says of a struct.
pub trait NamedTerms {
    type Terms: QueryData;
    type Assembled<'w>;

    fn assemble<'w>(items: <Self::Terms as QueryData>::Item<'w>) -> Self::Assembled<'w>;
}

pub type TermsOf<N> = <N as NamedTerms>::Terms;
