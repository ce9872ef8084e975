//! The mistakes that must not compile, and what the compiler says of each.
//!
//! After changing a message, run this with `TRYBUILD=overwrite` and read the difference.

#[test]
fn each_mistake_is_refused_with_its_message() {
    trybuild::TestCases::new().compile_fail("compile_errors/cases/*.rs");
}
