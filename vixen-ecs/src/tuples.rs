//! Implementing a trait for tuples.

/// Calls `$implement` for each tuple of up to twelve, with `Type index` pairs.
macro_rules! for_each_tuple {
    ($implement:ident) => {
        for_each_tuple!($implement [] A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11);
    };
    ($implement:ident [$($done:tt)*]) => {
        $implement!($($done)*);
    };
    ($implement:ident [$($done:tt)*] $next:ident $index:tt $($rest:tt)*) => {
        $implement!($($done)*);
        for_each_tuple!($implement [$($done)* $next $index] $($rest)*);
    };
}

pub(crate) use for_each_tuple;
