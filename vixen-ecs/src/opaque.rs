//! `Debug` for views and iterators, so that a type which holds one can derive it.

/// Implements `Debug` with the type's name alone.
macro_rules! debug_by_name {
    ($name:ident<$($parameter:tt $(: $bound:path)?),*>) => {
        impl<$($parameter $(: $bound)?),*> std::fmt::Debug for $name<$($parameter),*> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_struct(stringify!($name)).finish_non_exhaustive()
            }
        }
    };
}

pub(crate) use debug_by_name;
