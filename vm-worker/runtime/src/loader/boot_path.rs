//! Where the boot loader finds classes: patches, the module image, and `-Xbootclasspath/a`.
//!
//! The JDK's own `libjimage` and `libzip` read the image and the jars.

use std::ffi::{CString, c_char, c_int, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, OnceLock};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::define;
use super::define::Definition;
use crate::metadata::module::package_name;
use crate::shared_object::SharedObject;
use crate::{Class, ClassRef, JavaResult, Loader, Module, Thread, process};

struct Image {
    handle: usize,
    find: unsafe extern "C" fn(usize, *const c_char, *const c_char, *const c_char, *mut i64) -> i64,
    read: unsafe extern "C" fn(usize, i64, *mut u8, i64) -> i64,
}

static IMAGE: OnceLock<Image> = OnceLock::new();
/// `libzip`'s handles, which are zero for a file that is not a jar.
static JARS: LazyLock<Mutex<FxHashMap<PathBuf, usize>>> = LazyLock::new(Mutex::default);

pub(crate) fn open() -> Result<(), String> {
    let library = SharedObject::of_jdk("jimage")?;
    let path = process::jdk().home.join("lib/modules");
    let c_path = CString::new(path.as_os_str().as_bytes()).map_err(|error| error.to_string())?;
    // SAFETY: these are the signatures in the JDK's jimage.hpp.
    let image = unsafe {
        let open: unsafe extern "C" fn(*const c_char, *mut c_int) -> usize = library.function(c"JIMAGE_Open")?;
        let (find, read) = (library.function(c"JIMAGE_FindResource")?, library.function(c"JIMAGE_GetResource")?);
        Image { handle: open(c_path.as_ptr(), &mut 0), find, read }
    };
    if image.handle == 0 {
        return Err(format!("{} is not a module image", path.display()));
    }
    IMAGE.get_or_init(|| image);
    Ok(())
}

pub(super) fn load(thread: &Thread, name: &str) -> JavaResult<Option<ClassRef>> {
    let module = match Loader::boot().find_package(package_name(name)) {
        Some(package) => package.module,
        None if Module::java_base().is_bound() => Loader::boot().unnamed_module,
        None => Module::java_base(),
    };
    let Some((bytes, origin)) = find(&module, &format!("{name}.class")) else { return Ok(None) };
    let definition = Definition { name: Some(name), origin: Some(&origin), ..Definition::default() };
    define::define_for_boot(thread, &bytes, &definition, module).map(Some)
}

/// The file that the class was loaded from, if it still is where it was.
pub(crate) fn read_boot_class(class: &Class) -> Option<Vec<u8>> {
    find(&class.module(), &format!("{}.class", class.name)).map(|(bytes, _)| bytes)
}

pub fn is_jar(path: &Path) -> bool {
    open_jar(path).is_some()
}

fn find(module: &Module, file: &str) -> Option<(Vec<u8>, String)> {
    let options = process::options();
    let search = |entries: &[PathBuf]| {
        entries.iter().find_map(|entry| Some((read_entry(entry, file)?, entry.display().to_string())))
    };
    let Some(name) = &module.name else { return search(&options.boot_class_path) };
    let mut patches = options.patched_modules.iter().filter(|(patched, _)| patched == name);
    patches.find_map(|(_, entries)| search(entries)).or_else(|| Some((read_image(name, file)?, format!("jrt:/{name}"))))
}

/// A file of one of the JDK's modules.
pub fn read_image(module: &str, file: &str) -> Option<Vec<u8>> {
    let image = IMAGE.get().expect("the image is opened at start-up");
    let (module, file, mut size) = (CString::new(module).ok()?, CString::new(file).ok()?, 0);
    // SAFETY: the image stays open, and the buffer has the size that the library reported.
    unsafe {
        let location = (image.find)(image.handle, module.as_ptr(), c"17.0".as_ptr(), file.as_ptr(), &mut size);
        let mut bytes = (location != 0).then(|| vec![0; size as usize])?;
        (image.read)(image.handle, location, bytes.as_mut_ptr(), size);
        Some(bytes)
    }
}

fn read_entry(entry: &Path, file: &str) -> Option<Vec<u8>> {
    if entry.is_dir() { std::fs::read(entry.join(file.trim_start_matches('/'))).ok() } else { read_jar(entry, file) }
}

/// `libzip`, and its handle for the file.
fn open_jar(jar: &Path) -> Option<(SharedObject, usize)> {
    type Open = unsafe extern "C" fn(*const c_char, *mut *const c_char) -> usize;
    let library = SharedObject::of_jdk("zip").unwrap_or_else(|cause| process::fail(&cause));
    let path = CString::new(jar.as_os_str().as_bytes()).ok()?;
    // SAFETY: this is the signature in the JDK's zip_util.h.
    let handle = unsafe {
        let open = library.function::<Open>(c"ZIP_Open").ok()?;
        *JARS.lock().entry(jar.into()).or_insert_with(|| open(path.as_ptr(), &mut std::ptr::null()))
    };
    (handle != 0).then_some((library, handle))
}

fn read_jar(jar: &Path, file: &str) -> Option<Vec<u8>> {
    type Find = unsafe extern "C" fn(usize, *const c_char, *mut c_int, *mut c_int) -> *mut c_void;
    type Read = unsafe extern "C" fn(usize, *mut c_void, *mut u8, *mut u8) -> u8;
    let ((library, handle), file) = (open_jar(jar)?, CString::new(file).ok()?);
    let (mut size, mut name_length) = (0, 0);
    // SAFETY: these are the signatures in the JDK's zip_util.h, and the buffers have the sizes that it reported.
    unsafe {
        let find = library.function::<Find>(c"ZIP_FindEntry").ok()?;
        let entry = find(handle, file.as_ptr(), &mut size, &mut name_length);
        if entry.is_null() {
            return None;
        }
        let read = library.function::<Read>(c"ZIP_ReadEntry").ok()?;
        let (mut bytes, mut name) = (vec![0; size as usize], vec![0; name_length as usize + 1]);
        (read(handle, entry, bytes.as_mut_ptr(), name.as_mut_ptr()) != 0).then_some(bytes)
    }
}
