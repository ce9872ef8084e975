//! The hash of one value of one entity, which a checksum adds up.
//!
//! Each 16 bytes are two factors, each mixed with a key that the entity and the place give. The
//! halves of their 128-bit product are folded together. That is one multiplication, with no branch
//! and nothing to wait for, and no pattern of changes cancels in the sum more often than by chance.
//! It does not withstand one who chooses the values to collide.

use crate::entity::Entity;

/// The first digits of the fractions of the golden ratio, of pi and of e.
const SPREAD: u64 = 0x9E37_79B9_7F4A_7C15;
const SECOND_KEY: u64 = 0x243F_6A88_85A3_08D3;
const NEXT_PLACE: u64 = 0xB7E1_5162_8AED_2A6B;

#[inline(always)]
fn fold(first: u64, second: u64) -> u64 {
    let product = u128::from(first) * u128::from(second);
    product as u64 ^ (product >> 64) as u64
}

/// The first and the last `N` bytes, which may overlap.
#[inline(always)]
fn ends<const N: usize>(bytes: &[u8]) -> Option<[[u8; N]; 2]> {
    Some([*bytes.first_chunk()?, *bytes.last_chunk()?])
}

/// At most 16 bytes as two factors.
#[inline(always)]
fn factors(bytes: &[u8]) -> [u64; 2] {
    if let Some([first, last]) = ends(bytes) {
        [u64::from_le_bytes(first), u64::from_le_bytes(last)]
    } else if let Some([first, last]) = ends(bytes) {
        [u32::from_le_bytes(first).into(), u32::from_le_bytes(last).into()]
    } else {
        [bytes.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)), 0]
    }
}

/// What an entity gives to the digests of its values. The columns of a table share these.
#[inline(always)]
pub(super) fn salt_of(entity: Entity) -> u64 {
    fold(entity.to_bits() ^ NEXT_PLACE, SPREAD)
}

/// `topic` tells what the bytes are, and has the bits of a hash.
#[inline(always)]
pub(super) fn digest(topic: u64, entity: Entity, bytes: &[u8]) -> u64 {
    salted_digest(topic, salt_of(entity), bytes)
}

#[inline(always)]
fn salted_digest(topic: u64, salt: u64, bytes: &[u8]) -> u64 {
    let mut key = salt ^ topic.wrapping_add((bytes.len() as u64).wrapping_mul(NEXT_PLACE));
    let second_key = key.rotate_left(32) ^ SECOND_KEY;
    let (pieces, rest) = bytes.as_chunks::<16>();
    let mut total = 0_u64;
    let mut add = |piece: &[u8]| {
        let [first, second] = factors(piece);
        total = total.wrapping_add(fold(first ^ key, second ^ second_key));
        key = key.wrapping_add(NEXT_PLACE);
    };
    for piece in pieces {
        add(piece);
    }
    if !rest.is_empty() || pieces.is_empty() {
        add(rest);
    }
    total
}

/// The sum of the digests of a column, which has `size` bytes for each of `salts`.
pub(super) fn digest_all(topic: u64, salts: &[u64], column: &[u8], size: usize) -> u64 {
    /// With the size as a constant, a digest has no loop and no branch.
    fn of_size<const SIZE: usize>(topic: u64, salts: &[u64], column: &[u8]) -> u64 {
        sum(topic, salts, column.as_chunks::<SIZE>().0.iter().map(|value| &value[..]))
    }

    macro_rules! by_size {
        ($($size:literal)*) => {
            match size {
                0 => sum(topic, salts, std::iter::repeat(&[][..])),
                $($size => of_size::<$size>(topic, salts, column),)*
                _ => sum(topic, salts, column.chunks_exact(size)),
            }
        };
    }
    by_size!(1 2 4 8 12 16 20 24 28 32 36 40 44 48 56 64)
}

#[inline(always)]
fn sum<'b>(topic: u64, salts: &[u64], values: impl Iterator<Item = &'b [u8]>) -> u64 {
    let digests = salts.iter().zip(values).map(|(&salt, value)| salted_digest(topic, salt, value));
    digests.fold(0, u64::wrapping_add)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each try changes the values of two entities in four ways, none of which may keep their sum.
    /// `VIXEN_COLLISION_TRIES` asks for a longer run.
    #[test]
    fn no_flipped_bit_swapped_pair_or_opposite_changes_collide() {
        let tries =
            std::env::var("VIXEN_COLLISION_TRIES").map_or(20_000, |tries| tries.parse().unwrap());
        let mut state = 1_u64;
        let mut random = move |below: u32| {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (((state >> 32) * u64::from(below)) >> 32) as u32
        };
        for attempt in 0..tries {
            // Near handles and small or round numbers are the hard case.
            let len = 1 + random(10) as usize;
            let first = random(1 << 12);
            let entities =
                [first, first + 1 + random(4)].map(|index| Entity::new(index, 1 + random(2)));
            let shift = 4 * random(8);
            let old = [(); 2].map(|()| [(); 10].map(|()| random(16) << shift));
            let total = |values: [[u32; 10]; 2]| {
                let of = |nth: usize| {
                    digest(SECOND_KEY, entities[nth], bytemuck::cast_slice(&values[nth][..len]))
                };
                of(0).wrapping_add(of(1))
            };
            let [one, other] = [(); 2].map(|()| random(len as u32) as usize);
            let bit = 1 << random(32);
            let mut changed = [old; 4];
            changed[0][0][one] ^= bit;
            changed[1].swap(0, 1);
            changed[2][0].swap(one, other);
            changed[3][0][one] = old[0][one].wrapping_add(bit);
            let second = random(2) as usize;
            changed[3][second][other] = changed[3][second][other].wrapping_sub(bit);
            for new in changed {
                let differs = (0..2).any(|nth| new[nth][..len] != old[nth][..len]);
                assert_eq!(total(new) != total(old), differs, "try {attempt}: {old:?} and {new:?}");
            }
        }
    }
}
