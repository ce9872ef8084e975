//! What a number that ron has accepted means, for the type that it is wanted as.

use vixen_ecs::__private::{Number, NumberType};

pub(super) enum Misfit {
    OutOfRange,
    NotWhole,
    NotANumber,
}

const SUFFIXES: [&str; 12] =
    ["u8", "u16", "u32", "u64", "u128", "i8", "i16", "i32", "i64", "i128", "f32", "f64"];

#[inline]
pub(super) fn parse(token: &str, wanted: NumberType) -> Result<Number, Misfit> {
    let plain = match wanted {
        NumberType::F32 => {
            token.parse().ok().filter(|number: &f32| number.is_finite()).map(Number::F32)
        }
        NumberType::F64 => {
            token.parse().ok().filter(|number: &f64| number.is_finite()).map(Number::F64)
        }
        _ => token.parse().ok().map(Number::Signed),
    };
    plain.map_or_else(|| parse_any_spelling(token, wanted), Ok)
}

fn parse_any_spelling(token: &str, wanted: NumberType) -> Result<Number, Misfit> {
    if token.starts_with('_') {
        return Err(Misfit::NotANumber);
    }
    let token = token.replace('_', "");
    let (is_negative, digits) = (token.starts_with('-'), token.trim_start_matches(['+', '-']));
    let radix = [("0x", 16), ("0o", 8), ("0b", 2)]
        .into_iter()
        .find(|(prefix, _)| digits.starts_with(prefix));
    // In `0x1f32`, the `f32` is digits.
    let suffixes = &SUFFIXES[..if radix.is_some() { 10 } else { 12 }];
    let digits = suffixes.iter().find_map(|suffix| digits.strip_suffix(suffix)).unwrap_or(digits);
    let magnitude = match radix {
        Some((_, radix)) => {
            u128::from_str_radix(&digits[2..], radix).map_err(|_| Misfit::OutOfRange)?
        }
        None if !digits.starts_with(|first: char| first.is_ascii_digit() || first == '.')
            && !matches!(digits, "inf" | "NaN") =>
        {
            return Err(Misfit::NotANumber);
        }
        None if wanted.is_float() => return float(digits, is_negative, wanted),
        None => whole(digits)?,
    };
    match is_negative {
        true => {
            0_i128.checked_sub_unsigned(magnitude).map(Number::Signed).ok_or(Misfit::OutOfRange)
        }
        false => Ok(Number::Unsigned(magnitude)),
    }
}

fn float(digits: &str, is_negative: bool, wanted: NumberType) -> Result<Number, Misfit> {
    let signed = format!("{}{digits}", if is_negative { "-" } else { "" });
    let number = match wanted {
        NumberType::F32 => signed.parse().map(Number::F32),
        _ => signed.parse().map(Number::F64),
    };
    let number = number.map_err(|_| Misfit::NotANumber)?;
    if number.to_f64().is_infinite() && digits != "inf" {
        Err(Misfit::OutOfRange)
    } else {
        Ok(number)
    }
}

/// The exact value of a decimal such as `5.0` or `1e3`. A float would round the long ones.
fn whole(decimal: &str) -> Result<u128, Misfit> {
    if matches!(decimal, "inf" | "NaN") {
        return Err(Misfit::NotWhole);
    }
    let (mantissa, exponent) = decimal.split_once(['e', 'E']).unwrap_or((decimal, "0"));
    let (integer, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = [integer, fraction].concat();
    let significant = digits.trim_end_matches('0');
    if significant.is_empty() {
        return Ok(0);
    }
    let exponent = i64::from(exponent.parse::<i32>().map_err(|_| Misfit::OutOfRange)?);
    let zeroes = exponent + integer.len() as i64 - significant.len() as i64;
    let zeroes = u32::try_from(zeroes).map_err(|_| Misfit::NotWhole)?;
    let scaled = significant.parse::<u128>().ok().zip(10_u128.checked_pow(zeroes));
    scaled.and_then(|(digits, scale)| digits.checked_mul(scale)).ok_or(Misfit::OutOfRange)
}
