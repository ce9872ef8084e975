//! A number as a word, rounded to the `precision` of its field.

use vixen_ecs::__dynamic::Number;
use vixen_ecs::FieldInfo;

/// A count of steps stays below this. From here on, a word is the bits of an `f64`, as all but the
/// tiniest are.
const MOST_STEPS: u64 = 1 << 52;

/// How many steps of a field's `precision` make 1, or 0 if it has none.
#[derive(Clone, Copy)]
pub(super) struct Scale(f64);

impl Scale {
    pub(super) const EXACT: Self = Self(0.0);

    #[inline]
    pub(super) fn within(self, field: &FieldInfo) -> Self {
        field.precision.map_or(self, |step| Self(1.0 / step))
    }

    #[inline]
    fn is_exact(self) -> bool {
        self.0 == 0.0
    }

    #[inline]
    fn round(self, number: f64) -> u64 {
        let steps = number * self.0;
        if steps.abs() < (MOST_STEPS - 1) as f64 {
            (steps + 0.5_f64.copysign(steps)) as i64 as u64
        } else if number.is_nan() {
            f64::NAN.abs().to_bits()
        } else {
            number.to_bits()
        }
    }

    #[inline]
    fn unround(self, word: u64) -> f64 {
        let steps = word as i64;
        if steps.unsigned_abs() < MOST_STEPS { steps as f64 / self.0 } else { f64::from_bits(word) }
    }

    #[inline]
    pub(super) fn f32_of(self, word: u64) -> f32 {
        if self.is_exact() { f32::from_bits(word as u32) } else { self.unround(word) as f32 }
    }

    #[inline]
    pub(super) fn f64_of(self, word: u64) -> f64 {
        if self.is_exact() { f64::from_bits(word) } else { self.unround(word) }
    }

    /// Of a wider integer, it gives the lower half.
    #[inline]
    pub(super) fn word_of(self, number: Number) -> u64 {
        match number {
            Number::F32(number) if self.is_exact() => number.to_bits().into(),
            Number::F64(number) if self.is_exact() => number.to_bits(),
            Number::F32(number) => self.round(number.into()),
            Number::F64(number) => self.round(number),
            Number::Signed(number) => number as u64,
            Number::Unsigned(number) => number as u64,
        }
    }
}
