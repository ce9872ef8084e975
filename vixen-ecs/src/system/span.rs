//! The spans of the feature `tracing`.

/// Enters a span until the end of the block. Without the feature it is nothing.
macro_rules! span {
    (if $is_wanted:expr => $($arguments:tt)*) => {
        #[cfg(feature = "tracing")]
        let _span = $is_wanted.then(|| tracing::info_span!(target: "vixen_ecs", $($arguments)*).entered());
    };
    ($($arguments:tt)*) => {
        span!(if true => $($arguments)*)
    };
}

pub(super) use span;
