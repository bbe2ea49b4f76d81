//! How a JFR file spells numbers, strings and records.

use vm_classfile::text;

const MORE: u8 = 0x80;
/// The ninth byte of a number has no mark, and so holds eight bits.
const MARKED_BYTES: usize = 8;

const NULL_STRING: u8 = 0;
const UTF8_STRING: u8 = 3;
const UTF16_STRING: u8 = 4;

pub(super) fn put_number(out: &mut Vec<u8>, mut number: u64) {
    for _ in 0..MARKED_BYTES {
        if number < u64::from(MORE) {
            break;
        }
        out.push(number as u8 | MORE);
        number >>= 7;
    }
    out.push(number as u8);
}

fn first_number(bytes: &[u8]) -> u64 {
    let mut number = 0;
    for (index, &byte) in bytes.iter().enumerate() {
        let is_last = byte < MORE || index == MARKED_BYTES;
        number |= u64::from(if is_last { byte } else { byte & !MORE }) << (7 * index);
        if is_last {
            break;
        }
    }
    number
}

pub(super) fn put_string(out: &mut Vec<u8>, string: Option<&str>) {
    match string {
        None => out.push(NULL_STRING),
        Some(string) if string.is_ascii() => {
            out.push(UTF8_STRING);
            put_number(out, string.len() as u64);
            out.extend(string.as_bytes());
        }
        // UTF-8 cannot hold a lone surrogate.
        Some(string) => {
            let units = text::to_utf16(string);
            out.push(UTF16_STRING);
            put_number(out, units.len() as u64);
            for unit in units {
                put_number(out, unit.into());
            }
        }
    }
}

/// A record starts with its size, which counts its own bytes too.
pub(super) fn put_record(out: &mut Vec<u8>, body: &[u8]) {
    let width = (1..).find(|width| body.len() + width < 1 << (7 * width)).expect("some width is enough");
    put_number(out, (body.len() + width) as u64);
    out.extend(body);
}

pub(super) fn count_records(records: &[u8]) -> u64 {
    let next = |rest: &&[u8]| first_number(rest).max(1) as usize;
    std::iter::successors(Some(records), |rest| rest.get(next(rest)..)).take_while(|rest| !rest.is_empty()).count()
        as u64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_come_back_and_take_at_most_nine_bytes() {
        let mut random = fastrand::Rng::with_seed(1);
        for number in (0..10_000).map(|_| random.u64(..) >> random.u32(..64)).chain([0, 127, 128, u64::MAX]) {
            let mut bytes = Vec::new();
            put_number(&mut bytes, number);
            assert_eq!(bytes.len(), (number.max(1).ilog2() as usize / 7 + 1).min(9));
            bytes.push(0xff);
            assert_eq!(first_number(&bytes), number);
        }
    }

    #[test]
    fn a_record_knows_its_size_where_the_size_grows_by_a_byte() {
        let mut records = Vec::new();
        for length in (120..135).chain(16_375..16_390) {
            let start = records.len();
            put_record(&mut records, &vec![0xff; length]);
            assert_eq!(first_number(&records[start..]) as usize, records.len() - start);
        }
        assert_eq!(count_records(&records), 30);
    }
}
