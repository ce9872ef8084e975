//! What a number that ron has accepted means. It is converted only once its type is known, so
//! that nothing is rounded twice.

use std::str::FromStr;

#[derive(Clone, Copy)]
pub(crate) enum BadNumber {
    OutOfRange,
    NotWhole,
    NotANumber,
}

const SUFFIXES: [&str; 12] =
    ["u8", "u16", "u32", "u64", "u128", "i8", "i16", "i32", "i64", "i128", "f32", "f64"];

#[inline]
pub(crate) fn float<T: FromStr + Into<f64> + Copy>(token: &str) -> Result<T, BadNumber> {
    let finite = |text: &str| text.parse::<T>().ok().filter(|&float| float.into().is_finite());
    if let Some(float) = finite(token) {
        return Ok(float);
    }
    let (is_negative, digits) = decimal(token)?;
    let signed = format!("{}{digits}", if is_negative { "-" } else { "" });
    let float = if is_special(&digits) { signed.parse().ok() } else { finite(&signed) };
    float.ok_or(BadNumber::OutOfRange)
}

/// Whether it is negative, and its magnitude.
#[inline]
pub(crate) fn integer(token: &str) -> Result<(bool, u128), BadNumber> {
    if let Ok(plain) = token.parse::<i64>() {
        return Ok((plain < 0, plain.unsigned_abs().into()));
    }
    let (is_negative, digits) = decimal(token)?;
    Ok((is_negative, whole(&digits)?))
}

fn is_special(digits: &str) -> bool {
    matches!(digits, "inf" | "NaN")
}

/// The sign, and the digits in base ten with no separators and no suffix.
fn decimal(token: &str) -> Result<(bool, String), BadNumber> {
    if token.starts_with("b'")
        && let Ok(byte) = ron::from_str::<u8>(token)
    {
        return Ok((false, byte.to_string()));
    }
    let is_negative = token.starts_with('-');
    let digits = token.trim_start_matches(['+', '-']);
    let radices = [("0x", 16), ("0o", 8), ("0b", 2)];
    let radix = radices.into_iter().find(|(prefix, _)| digits.starts_with(prefix));
    // In `0x1f32`, the `f32` is digits.
    let suffixes = &SUFFIXES[..if radix.is_some() { 10 } else { 12 }];
    let digits = suffixes.iter().find_map(|suffix| digits.strip_suffix(suffix)).unwrap_or(digits);
    let is_numeral = digits.starts_with(|first: char| first.is_ascii_digit() || first == '.');
    if token.contains("..") || !is_numeral && !is_special(digits) {
        return Err(BadNumber::NotANumber);
    }
    let digits = digits.replace('_', "");
    let Some((_, radix)) = radix else { return Ok((is_negative, digits)) };
    let magnitude = u128::from_str_radix(&digits[2..], radix).map_err(|_| BadNumber::OutOfRange)?;
    Ok((is_negative, magnitude.to_string()))
}

/// The exact value of a decimal such as `5.0` or `1e3`. A float would round the long ones.
fn whole(decimal: &str) -> Result<u128, BadNumber> {
    if is_special(decimal) {
        return Err(BadNumber::NotWhole);
    }
    let (mantissa, exponent) = decimal.split_once(['e', 'E']).unwrap_or((decimal, "0"));
    let (integer, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = [integer, fraction].concat();
    let significant = digits.trim_end_matches('0');
    if significant.is_empty() {
        return Ok(0);
    }
    let exponent = i64::from(exponent.parse::<i32>().map_err(|_| BadNumber::OutOfRange)?);
    let zeroes = exponent + integer.len() as i64 - significant.len() as i64;
    let zeroes = u32::try_from(zeroes).map_err(|_| BadNumber::NotWhole)?;
    let scaled = significant.parse::<u128>().ok().zip(10_u128.checked_pow(zeroes));
    scaled.and_then(|(digits, scale)| digits.checked_mul(scale)).ok_or(BadNumber::OutOfRange)
}
