//! Damages real class files at random. Nothing may panic, and what HotSpot accepts or rejects, so must we.

use fastrand::Rng;
use vm_classfile::flow::FrameKinds;
use vm_classfile::{ClassFile, ParseOptions, null_message, subroutines, verify};

use crate::jdk;
use crate::verdict::{self, LIBRARY, Loader, outcome};

/// Small classes that another loader may define, some of them marked as older than they are.
fn mutants(seed: u64, count: usize) -> Vec<Vec<u8>> {
    let is_suitable = |class: &ClassFile| {
        !class.name.starts_with("java/")
            && class.super_name.as_deref() == Some("java/lang/Object")
            && class.interfaces.is_empty()
    };
    let originals = jdk::JAVA_BASE.iter().map(|(name, bytes)| (&LIBRARY[name.as_str()], bytes));
    let originals: Vec<_> = originals.filter(|(class, bytes)| bytes.len() < 4000 && is_suitable(class)).collect();
    let rng = &mut Rng::with_seed(seed);
    let mutant = |_| {
        let (class, original) = originals[rng.usize(..originals.len())];
        let mut bytes = original.clone();
        if rng.bool() {
            bytes[7] = rng.choice([45, 48, 49, 49, 49, 50, 51, 52, 55]).unwrap();
        }
        // In version 50 one fault may bring on the fallback to inference, which forgives another in a stack map. Which
        // of two HotSpot meets first depends on where it has allocated the methods' names.
        let most_faults = if bytes[7] == 50 { 1 } else { 2 };
        for _ in 0..rng.usize(1..=most_faults) {
            let place = pick_place(rng, class, original);
            bytes[place] = match rng.u8(..5) {
                0 => rng.u8(..),
                1 => bytes[place] ^ 1 << rng.u8(..8),
                2 => bytes[place].wrapping_add_signed(rng.i8(-4..=4)),
                3 => bytes[place.saturating_sub(rng.usize(1..8))],
                _ => original[pick_place(rng, class, original)],
            };
        }
        bytes
    };
    (0..count).map(mutant).collect()
}

/// Most of a file is text, so favour code and stack maps.
fn pick_place(rng: &mut Rng, class: &ClassFile, bytes: &[u8]) -> usize {
    let code = rng.choice(&class.methods).and_then(|method| method.code.as_ref());
    let part = match rng.u8(..6) {
        0 => Some(bytes),
        1 => Some(&bytes[bytes.len() * 2 / 3..]),
        2 => code.and_then(|code| code.stack_map.as_deref()),
        _ => code.map(|code| &*code.bytes),
    };
    let part = part.unwrap_or(bytes);
    bytes.windows(part.len()).rposition(|window| window[0] == part[0] && window == part).unwrap()
        + rng.usize(..part.len())
}

#[test]
fn nothing_panics_even_on_a_trusted_class() {
    let mut parsed = 0;
    for bytes in mutants(1, 10_000) {
        let Ok(class) =
            ClassFile::parse(&bytes, ParseOptions { trusted: true, preview: true, ..ParseOptions::default() })
        else {
            continue;
        };
        parsed += 1;
        _ = verify(&class.view(), &mut Loader::new(&class));
        for (method, code) in class.methods.iter().filter_map(|method| Some((method, method.code.as_ref()?))) {
            _ = subroutines::inline(code);
            let kinds = FrameKinds::analyze(method, &class.pool);
            for bci in (0..=code.bytes.len() as u16).step_by(7) {
                _ = null_message::describe(method, &class.pool, bci);
                _ = kinds.as_ref().map(|kinds| kinds.at(bci));
            }
        }
    }
    assert!(parsed > 5_000);
}

#[test]
fn every_truncation_is_a_format_error() {
    let bytes = &jdk::JAVA_BASE["java/util/Optional"];
    for length in 0..bytes.len() {
        assert_eq!(verdict::ours(&bytes[..length]), "ClassFormatError Truncated class file");
    }
}

#[test]
fn verdicts_agree_with_hotspots() {
    let count = 20_000;
    let mutants = mutants(2, count);
    let (mut accepted, mut rejected, mut other_error, mut differences) = (0, 0, 0, Vec::new());
    let (mut detailed, mut alike) = (0, 0);
    for (bytes, theirs) in mutants.iter().zip(verdict::hotspots(&mutants, &[])) {
        let ours = verdict::ours(bytes);
        match (outcome(&ours), outcome(&theirs)) {
            ("Accepted", "Accepted") => accepted += 1,
            // HotSpot also loads the supertypes, and the types of public fields.
            ("Accepted", "NoClassDefFoundError" | "IllegalAccessError") => {}
            ("Accepted", "IncompatibleClassChangeError" | "ClassCircularityError") => {}
            ("Accepted", _) | (_, "Accepted") => {
                differences.push(format!("{} {ours:?}\n    HotSpot: {theirs}", bytes[7]))
            }
            (our_error, their_error) if our_error == their_error => {
                rejected += 1;
                if theirs.contains("Exception Details:") {
                    detailed += 1;
                    alike += usize::from(without_types(&ours) == without_types(&theirs));
                }
            }
            // With two faults in a class, either may be found first.
            _ => other_error += 1,
        }
    }
    assert!(differences.is_empty(), "{} differ:\n{}", differences.len(), differences.join("\n"));
    assert!(accepted > count / 20 && rejected > count / 2 && other_error < count / 50);
    // The rest have several faults, of which HotSpot meets another first, or a branch into an instruction.
    assert!(alike > detailed * 3 / 4, "only {alike} of {detailed} messages are HotSpot's");
}

/// The problem, its place and the listings of the method, with single spaces.
fn without_types(message: &str) -> String {
    let (start, listings) = (message.find("Reason:").unwrap_or(0), message.find("Bytecode:").unwrap_or(0));
    let words = message[..start].split_whitespace().chain(message[listings..].split_whitespace());
    words.collect::<Vec<_>>().join(" ")
}
