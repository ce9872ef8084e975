//! What is around the contents of a packet and of an acknowledgement.
//!
//! ```text
//! either:  its kind and version, the fingerprint of the types, the client, its contents, a checksum
//! packet:  its number, the tick, which sections follow, those, and then entries
//! entry:   how many units it passes over, and whether a base or a layout follows; those; the steps
//! record:  in the stream. Its length, 0 for events or else its unit plus 1, its tick, a base, a layout, the steps
//! acknowledgement: the number after the newest packet, and runs back from there that have come and have not, in turn
//! ```
//!
//! A base is how many ticks ago the client got it, or 0 for none.

use xxhash_rust::xxh3::xxh3_64;

use super::types::{TYPES, WireType, fingerprint_of};
use crate::diagnostic::shortened;

pub(super) const LONGEST_PACKET: usize = 1_200;
pub(super) const CHECKSUM: usize = size_of::<u32>();
/// An acknowledgement tells of no more than so many packets.
pub(super) const MOST_ACKNOWLEDGED: u64 = 2_048;

/// The upper half of each is the kind, and the lower the version.
pub(super) const PACKET: u8 = 0xB1;
pub(super) const ACKNOWLEDGEMENT: u8 = 0xA1;

/// The bits that say which sections a packet has.
pub(super) const HAS_TYPES: u8 = 1;
pub(super) const HAS_STREAM: u8 = 2;
pub(super) const IS_FAREWELL: u8 = 4;

/// The bits at the end of an entry's first number.
pub(super) const HAS_BASE: u64 = 1;
pub(super) const HAS_LAYOUT: u64 = 2;
/// A packet remembers two layouts. This makes the other one current, before a new one replaces that.
pub(super) const SWAPS_LAYOUTS: u64 = 4;
pub(super) const FLAG_BITS: u32 = 3;

/// Seven bits in each byte, the lowest first.
#[inline]
pub(super) fn push_number(out: &mut Vec<u8>, mut number: u64) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

pub(super) fn push_bytes(out: &mut Vec<u8>, bytes: &[u8]) {
    push_number(out, bytes.len() as u64);
    out.extend_from_slice(bytes);
}

/// `None` means that the bytes are not valid.
#[derive(Clone, Copy)]
pub(super) struct Reader<'b>(pub(super) &'b [u8]);

impl<'b> Reader<'b> {
    #[inline]
    pub(super) fn byte(&mut self) -> Option<u8> {
        self.0.split_off_first().copied()
    }

    #[inline]
    pub(super) fn number(&mut self) -> Option<u64> {
        let mut number = 0;
        for shift in (0..u64::BITS).step_by(7) {
            let byte = self.byte()?;
            number |= u64::from(byte & 0x7F) << shift;
            if byte < 0x80 {
                return Some(number);
            }
        }
        None
    }

    #[inline]
    pub(super) fn up_to(&mut self, most: usize) -> Option<usize> {
        usize::try_from(self.number()?).ok().filter(|&number| number <= most)
    }

    pub(super) fn bytes(&mut self) -> Option<&'b [u8]> {
        let length = self.up_to(self.0.len())?;
        self.0.split_off(..length)
    }

    fn hash(&mut self) -> Option<u32> {
        self.0.split_off(..size_of::<u32>())?.try_into().ok().map(u32::from_le_bytes)
    }
}

pub(super) fn begin(out: &mut Vec<u8>, kind: u8, client: u64) {
    out.push(kind);
    out.extend(TYPES.fingerprint.to_le_bytes());
    push_number(out, client);
}

pub(super) fn seal(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.extend((xxh3_64(&bytes) as u32).to_le_bytes());
    bytes
}

pub(super) struct Opened<'b> {
    pub(super) has_these_types: bool,
    /// 0 from a client that has had no packet.
    pub(super) client: u64,
    pub(super) contents: Reader<'b>,
}

/// It fails with the cause.
pub(super) fn open(bytes: &[u8], kind: u8) -> Result<Opened<'_>, &'static str> {
    const DAMAGED: &str =
        "it is damaged, or is none of Vixen's; pass the bytes on whole, and alone";
    let (body, checksum) =
        bytes.split_last_chunk().filter(|_| bytes.len() <= LONGEST_PACKET).ok_or(DAMAGED)?;
    if u32::from_le_bytes(*checksum) != xxh3_64(body) as u32 {
        return Err(DAMAGED);
    }
    let mut contents = Reader(body);
    match contents.byte().ok_or(DAMAGED)? {
        own if own == kind => {}
        PACKET => return Err("it is a packet; give that to a `Replica`"),
        ACKNOWLEDGEMENT => return Err("it is an acknowledgement; give that to the `Replicator`"),
        _ => return Err("it comes from another version of Vixen; run one build on both sides"),
    }
    let has_these_types = contents.hash().ok_or(DAMAGED)? == TYPES.fingerprint;
    Ok(Opened { has_these_types, client: contents.number().ok_or(DAMAGED)?, contents })
}

/// Lists the types from `first` on that fit in `room`, so that another build can name the
/// difference. It returns where the next list is to start, unless not even one fits.
pub(super) fn list_types(out: &mut Vec<u8>, first: usize, room: usize) -> Option<usize> {
    let mut list = Vec::new();
    push_number(&mut list, first as u64);
    push_number(&mut list, TYPES.all.len() as u64);
    list.extend(fingerprint_of(&TYPES.all[..first]).to_le_bytes());
    let mut end = first;
    for ty in &TYPES.all[first..] {
        let length = list.len();
        push_bytes(&mut list, ty.name.as_bytes());
        list.extend(ty.hash.to_le_bytes());
        if list.len() + 2 > room {
            list.truncate(length);
            break;
        }
        end += 1;
    }
    if list.len() + 2 > room || end == first && !TYPES.all.is_empty() {
        return None;
    }
    push_bytes(out, &list);
    Some(if end == TYPES.all.len() { 0 } else { end })
}

/// The first difference from this program's types, if that lies in the list.
pub(super) fn first_mismatch(mut list: Reader<'_>) -> Option<String> {
    let first = list.up_to(TYPES.all.len())?;
    let count = list.number()?;
    let (earlier, ours) = TYPES.all.split_at(first);
    list.hash().filter(|&hash| hash == fingerprint_of(earlier))?;
    let lacking =
        |ty: &WireType| format!("this program replicates `{}`, and the server does not", ty.name);
    for index in 0.. {
        if (first + index) as u64 == count {
            return ours.get(index).map(lacking);
        }
        let name = str::from_utf8(list.bytes()?).ok()?;
        let hash = list.hash()?;
        let quoted = shortened(name).escape_debug().to_string();
        match ours.get(index) {
            Some(own) if own.name == name && own.hash == hash => {}
            Some(own) if own.name == name => {
                return Some(format!("`{quoted}` has other fields or attributes on the server"));
            }
            Some(own) if ours[index..].iter().any(|later| later.name == name) => {
                return Some(lacking(own));
            }
            _ => {
                return Some(format!(
                    "the server replicates `{quoted}`, and this program does not"
                ));
            }
        }
    }
    None
}
