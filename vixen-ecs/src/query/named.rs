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

/// Makes a term of a type that has [`NamedTerms`]. One implementation for all such types would
/// overlap with that for `&T`.
#[doc(hidden)]
#[macro_export]
macro_rules! __named_terms {
    ([$($parameters:tt)*] $type:ty; [$($bounds:tt)*]) => {
        const _: () = {
            use $crate::__private::query as __vixen;

            // SAFETY: every member is that of the tuple.
            unsafe impl $($parameters)* __vixen::Term for $type $($bounds)* {
                type Key = <__vixen::TermsOf<Self> as __vixen::Term>::Key;
                type Source = <__vixen::TermsOf<Self> as __vixen::Term>::Source;
                type Fetch<'__w> = <__vixen::TermsOf<Self> as __vixen::Term>::Fetch<'__w>;

                const WRITES: bool = __vixen::TermsOf::<Self>::WRITES;
                const IS_SPARSE: bool = __vixen::TermsOf::<Self>::IS_SPARSE;
                const VETS_TABLE: bool = __vixen::TermsOf::<Self>::VETS_TABLE;

                #[inline]
                fn declare(visit: &mut impl ::core::ops::FnMut(__vixen::Use, __vixen::TypeKey)) {
                    __vixen::TermsOf::<Self>::declare(visit)
                }

                #[inline]
                fn source(storage: &__vixen::Storage) -> Self::Source {
                    __vixen::TermsOf::<Self>::source(storage)
                }

                #[inline(always)]
                unsafe fn fetch<'__w>(
                    source: &Self::Source,
                    context: &__vixen::Context<'__w>,
                    sight: __vixen::Sight,
                    table: __vixen::TableId,
                ) -> ::core::option::Option<Self::Fetch<'__w>> {
                    // SAFETY: the caller's promise.
                    unsafe { __vixen::TermsOf::<Self>::fetch(source, context, sight, table) }
                }

                #[inline]
                fn sets<'__w>(source: &Self::Source, storage: &'__w __vixen::Storage) -> ::core::option::Option<__vixen::Sets<'__w>> {
                    __vixen::TermsOf::<Self>::sets(source, storage)
                }

                #[inline]
                fn admits(fetch: &Self::Fetch<'_>, entity: $crate::Entity) -> bool {
                    __vixen::TermsOf::<Self>::admits(fetch, entity)
                }
            }

            impl $($parameters)* $crate::QueryData for $type $($bounds)* {
                type Item<'__w> = <Self as __vixen::NamedTerms>::Assembled<'__w>;
                type Chunk<'__w> = <__vixen::TermsOf<Self> as $crate::QueryData>::Chunk<'__w>;
                type Shared = <__vixen::TermsOf<Self> as $crate::QueryData>::Shared;

                const IS_LISTED: bool = __vixen::TermsOf::<Self>::IS_LISTED;

                #[inline(always)]
                unsafe fn item<'__w>(
                    fetch: &Self::Fetch<'__w>,
                    entity: $crate::Entity,
                    row: usize,
                ) -> Self::Item<'__w> {
                    // SAFETY: the caller's promise.
                    let items = unsafe { __vixen::TermsOf::<Self>::item(fetch, entity, row) };
                    <Self as __vixen::NamedTerms>::assemble(items)
                }

                #[inline]
                unsafe fn chunk<'__w>(
                    fetch: Self::Fetch<'__w>,
                    entities: &'__w [$crate::Entity],
                ) -> Self::Chunk<'__w> {
                    // SAFETY: the caller's promise.
                    unsafe { __vixen::TermsOf::<Self>::chunk(fetch, entities) }
                }

                #[inline(always)]
                unsafe fn lists(source: &Self::Source, table: __vixen::TableId) -> bool {
                    // SAFETY: the caller's promise.
                    unsafe { __vixen::TermsOf::<Self>::lists(source, table) }
                }

                #[inline(always)]
                unsafe fn listed_item<'__w>(
                    source: &Self::Source,
                    entity: $crate::Entity,
                    at: __vixen::Location,
                ) -> Self::Item<'__w> {
                    // SAFETY: the caller's promise.
                    let items = unsafe { __vixen::TermsOf::<Self>::listed_item(source, entity, at) };
                    <Self as __vixen::NamedTerms>::assemble(items)
                }

                #[inline(always)]
                unsafe fn isolate<'__w, __Cpu: __vixen::Processor, __R>(
                    fetch: Self::Fetch<'__w>,
                    rows: ::core::ops::Range<usize>,
                    job: impl ::core::ops::FnOnce(Self::Fetch<'__w>) -> __R,
                ) -> __R {
                    // SAFETY: the caller's promise.
                    unsafe { __vixen::TermsOf::<Self>::isolate::<__Cpu, __R>(fetch, rows, job) }
                }
            }
        };
    };
}
