//! The parts of a VerifyError's message that show the method: its bytes, its handlers and its stack map, laid out as HotSpot's.

use crate::Code;
use crate::reader::{Reader, Truncated};

const BYTES_IN_A_LINE: usize = 16;
const SIMPLE_TYPES: [&str; 7] = ["Top", "Integer", "Float", "Double", "Long", "Null", "UninitializedThis"];

/// Empty if there are no lines.
pub(super) fn section(title: &str, lines: impl IntoIterator<Item = String>) -> String {
    let body: String = lines.into_iter().map(|line| format!("    {line}\n")).collect();
    if body.is_empty() { body } else { format!("  {title}:\n{body}") }
}

pub(super) fn of_code(code: &Code) -> String {
    let handlers = code.handlers.iter().map(|it| format!("bci [{}, {}] => handler: {}", it.start, it.end, it.handler));
    section("Bytecode", (0..=code.bytes.len()).step_by(BYTES_IN_A_LINE).map(|start| hex_line(&code.bytes, start)))
        + &section("Exception Handler Table", handlers)
        + &section("Stackmap Table", frames(code.stack_map.as_deref().unwrap_or_default()))
}

fn hex_line(code: &[u8], start: usize) -> String {
    let bytes = &code[start..code.len().min(start + BYTES_IN_A_LINE)];
    let pairs: Vec<String> =
        bytes.chunks(2).map(|pair| pair.iter().map(|byte| format!("{byte:02x}")).collect()).collect();
    format!("{:07x}: {:39}", start, pairs.join(" "))
}

/// As far as the table can be read: it may be what is wrong.
fn frames(table: &[u8]) -> Vec<String> {
    let (mut reader, mut next_bci) = (Reader::new(table), 0);
    (0..reader.u16().unwrap_or(0)).map_while(|_| frame(&mut reader, &mut next_bci).ok()).collect()
}

/// JVMS 4.7.4.
fn frame(reader: &mut Reader, next_bci: &mut u32) -> Result<String, Truncated> {
    let tag = u16::from(reader.u8()?);
    let bci = *next_bci + u32::from(if tag < 128 { tag % 64 } else { reader.u16()? });
    *next_bci = bci + 1;
    Ok(match tag {
        0..64 => format!("same_frame(@{bci})"),
        64..128 => format!("same_locals_1_stack_item_frame(@{bci},{})", types(reader, 1)?),
        128..247 => return Err(Truncated),
        247 => format!("same_locals_1_stack_item_extended(@{bci},{})", types(reader, 1)?),
        248..251 => format!("chop_frame(@{bci},{})", 251 - tag),
        251 => format!("same_frame_extended(@{bci})"),
        252..255 => format!("append_frame(@{bci},{})", types(reader, tag - 251)?),
        _ => {
            let mut counted = || reader.u16().and_then(|count| types(reader, count));
            format!("full_frame(@{bci},{{{}}},{{{}}})", counted()?, counted()?)
        }
    })
}

fn types(reader: &mut Reader, count: u16) -> Result<String, Truncated> {
    let read = |_| {
        Ok(match reader.u8()? {
            tag @ 0..=6 => SIMPLE_TYPES[usize::from(tag)].into(),
            7 => format!("Object[#{}]", reader.u16()?),
            8 => format!("Uninitialized[#{}]", reader.u16()?),
            tag => format!("BAD:{tag}"),
        })
    };
    Ok((0..count).map(read).collect::<Result<Vec<String>, Truncated>>()?.join(","))
}
