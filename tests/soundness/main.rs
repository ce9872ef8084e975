//! Programs that have broken other ECS libraries and collections.
//!
//! Each checks what it can see for itself. AddressSanitizer sees the rest:
//!
//! ```text
//! RUSTC_BOOTSTRAP=1 RUSTFLAGS=-Zsanitizer=address \
//!     cargo test -p vixen-tests --test soundness --target x86_64-unknown-linux-gnu
//! ```

mod aliasing;
mod auto_traits;
mod batches;
mod cached_queries;
mod fixture;
mod forged_impls;
mod handles;
mod hooks;
mod layouts;
mod ledger;
mod operations;
mod order;
mod other_worlds;
mod panics;
mod payloads;
mod snapshot_bytes;
mod zeroes;
