//! Parses the classes that start-up will need on a second CPU, while the main thread makes the heap and runs the library.
//!
//! This only saves time. A parse is used for the same bytes alone, so patches and agents have their usual effect.

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use vm_classfile::{ClassFile, ParseOptions};

use super::boot_path::read_image;

/// What `-Xlog:class+load` lists for an empty program on the newest library, in that order.
const BOOT_CLASSES: &str = include_str!("boot_classes.txt");

struct Parsed {
    bytes: Vec<u8>,
    file: ClassFile,
}

/// The listed classes that have not been asked for yet, with `None` until they are parsed.
static AWAITED: Mutex<Option<FxHashMap<&str, Option<Parsed>>>> = Mutex::new(None);

/// `options` are the boot loader's. The thread ends by itself.
pub(super) fn start(options: ParseOptions) {
    *AWAITED.lock() = Some(BOOT_CLASSES.lines().map(|name| (name, None)).collect());
    // If the system refuses the thread, the main one parses everything.
    let _ = std::thread::Builder::new().name("Read Ahead".into()).spawn(move || {
        for name in BOOT_CLASSES.lines() {
            let parsed = parse(name, options);
            if let Some(place) = AWAITED.lock().as_mut().and_then(|awaited| awaited.get_mut(name)) {
                *place = parsed;
            }
        }
    });
}

fn parse(name: &str, options: ParseOptions) -> Option<Parsed> {
    let bytes = read_image("java.base", &format!("{name}.class"))?;
    let file = ClassFile::parse_named(&bytes, Some(name), options).ok()?;
    Some(Parsed { bytes, file })
}

/// For a class of the boot loader.
pub(super) fn take(name: &str, bytes: &[u8]) -> Option<ClassFile> {
    let parsed = AWAITED.lock().as_mut()?.remove(name)??;
    (parsed.bytes == bytes).then_some(parsed.file)
}
