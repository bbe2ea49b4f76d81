//! What the natives know about x86-64: C's variable arguments (System V ABI, 3.5.7), and the state at a fault.
//!
//! Rust cannot define a variadic function, so a naked one builds the `va_list` and calls the form that takes it.

pub(crate) mod access;
pub(crate) mod intercept;

use std::ffi::c_void;
use std::fmt;

/// Where Debian's and other distributions' builds of HotSpot look, after `LD_LIBRARY_PATH`.
pub(crate) const LIBRARY_PATH: &str = "/usr/java/packages/lib:/usr/lib/x86_64-linux-gnu/jni:/lib/x86_64-linux-gnu:\
                            /usr/lib/x86_64-linux-gnu:/usr/lib/jni:/usr/lib64:/lib64:/lib:/usr/lib";
const INTEGER_AREA_END: u32 = 6 * 8;
const FLOAT_AREA_END: u32 = INTEGER_AREA_END + 8 * 16;

/// C passes a `va_list` as a pointer to this.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct VaList {
    integer_offset: u32,
    float_offset: u32,
    stack: *const u64,
    registers: *const u8,
}

impl VaList {
    /// An `int`, of which only the low half counts, a `long` or a pointer.
    ///
    /// # Safety
    /// The caller passed one more argument, of such a type.
    pub(crate) unsafe fn next_integer(&mut self) -> u64 {
        // SAFETY: an integer is next in the integer registers, or else on the stack.
        unsafe { take(&mut self.integer_offset, 8, INTEGER_AREA_END, self.registers, &mut self.stack) }
    }

    /// A `double`, which is also how C passes a `float`.
    ///
    /// # Safety
    /// The caller passed one more argument, of such a type.
    pub(crate) unsafe fn next_double(&mut self) -> f64 {
        // SAFETY: a double is next in the float registers, or else on the stack.
        f64::from_bits(unsafe { take(&mut self.float_offset, 16, FLOAT_AREA_END, self.registers, &mut self.stack) })
    }
}

/// # Safety
/// There is one more argument: in the saved registers if `offset` is below `end`, and otherwise on the stack.
unsafe fn take(offset: &mut u32, step: u32, end: u32, registers: *const u8, stack: &mut *const u64) -> u64 {
    // SAFETY: the argument is at the offset or at the stack pointer, and each is read once.
    unsafe {
        if *offset < end {
            registers.add(std::mem::replace(offset, *offset + step) as usize).cast::<u64>().read()
        } else {
            std::mem::replace(stack, stack.add(1)).read()
        }
    }
}

/// A C function with `$fixed` (1 to 5) integer or pointer parameters and then `...`. It calls `$target`, a constant
/// `Function` that has the same parameters and then a `*mut VaList`, and returns its result.
///
/// `variadic!(3, thunk(call))` is a constant `Function`; `variadic!(export name, 3, target)` defines a symbol.
macro_rules! variadic {
    ($fixed:tt, $target:expr) => {{
        static TARGET: vm_runtime::native::Function = $target;
        $crate::arch::variadic!(@define entry, $fixed, TARGET);
        vm_runtime::native::Function(entry as *const ())
    }};
    (export $symbol:ident, $fixed:tt, $target:expr) => {
        const _: () = {
            static TARGET: vm_runtime::native::Function = $target;
            $crate::arch::variadic!(@define #[unsafe(no_mangle)] $symbol, $fixed, TARGET);
        };
    };
    (@define $(#[$attribute:meta])? $name:ident, $fixed:tt, $target:ident) => {
        $(#[$attribute])?
        #[unsafe(naked)]
        extern "C" fn $name() {
            // The saved registers take the frame's first 176 bytes, and the list follows them.
            ::std::arch::naked_asm!(
                "push rbp; mov rbp, rsp; sub rsp, 208",
                "mov [rsp], rdi; mov [rsp + 8], rsi; mov [rsp + 16], rdx",
                "mov [rsp + 24], rcx; mov [rsp + 32], r8; mov [rsp + 40], r9",
                "movaps [rsp + 48], xmm0; movaps [rsp + 64], xmm1; movaps [rsp + 80], xmm2; movaps [rsp + 96], xmm3",
                "movaps [rsp + 112], xmm4; movaps [rsp + 128], xmm5",
                "movaps [rsp + 144], xmm6; movaps [rsp + 160], xmm7",
                "mov dword ptr [rsp + 176], {fixed} * 8; mov dword ptr [rsp + 180], 48",
                "lea rax, [rbp + 16]; mov [rsp + 184], rax; mov [rsp + 192], rsp",
                concat!("lea ", $crate::arch::variadic!(@register $fixed), ", [rsp + 176]"),
                "call qword ptr [rip + {target}]",
                "leave; ret",
                fixed = const $fixed,
                target = sym $target,
            )
        }
    };
    (@register 1) => { "rsi" };
    (@register 2) => { "rdx" };
    (@register 3) => { "rcx" };
    (@register 4) => { "r8" };
    (@register 5) => { "r9" };
}

pub(crate) use variadic;

/// The processor's extensions that tests ask for, by HotSpot's names.
pub(crate) fn features() -> Vec<&'static str> {
    macro_rules! detected {
        ($($name:tt)*) => { [$(is_x86_feature_detected!($name).then_some($name)),*] };
    }
    let features =
        detected!("sse" "sse2" "sse3" "ssse3" "sse4.1" "sse4.2" "popcnt" "lzcnt" "avx" "avx2" "bmi1" "bmi2" "fma");
    features.into_iter().flatten().collect()
}

/// The registers of a thread that a signal has interrupted.
pub(crate) struct Interrupted<'a>(pub &'a libc::ucontext_t);

impl Interrupted<'_> {
    fn register(&self, index: i32) -> usize {
        self.0.uc_mcontext.gregs[index as usize] as usize
    }

    pub(crate) fn pc(&self) -> usize {
        self.register(libc::REG_RIP)
    }

    /// The instruction, then each return address.
    ///
    /// # Safety
    /// The next item is taken only after one in code that keeps a frame pointer.
    pub(crate) unsafe fn callers(&self) -> impl Iterator<Item = usize> {
        let mut frame = self.register(libc::REG_RBP) as *const [usize; 2];
        std::iter::once(self.pc()).chain(std::iter::repeat_with(move || {
            // SAFETY: such a frame starts with the saved pointer and the return address.
            let [caller, return_address] = unsafe { frame.read() };
            frame = caller as _;
            return_address
        }))
    }
}

impl fmt::Display for Interrupted<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let names = "R8 R9 R10 R11 R12 R13 R14 R15 RDI RSI RBP RBX RDX RAX RCX RSP RIP";
        for (index, name) in (libc::REG_R8..).zip(names.split(' ')) {
            let end = if index % 4 == 3 || index == libc::REG_RIP { "\n" } else { ", " };
            write!(formatter, "{name:<3}={:#018x}{end}", self.register(index))?;
        }
        Ok(())
    }
}

/// Calls `function` with the first two arguments on another stack. A backtrace goes on into the caller's.
///
/// # Safety
/// `top` is the end of enough unused memory, aligned to 16.
#[unsafe(naked)]
pub(crate) unsafe extern "C" fn continue_on_stack(
    first: *const c_void,
    second: *const c_void,
    function: extern "C" fn(*const c_void, *const c_void) -> !,
    top: *mut u8,
) -> ! {
    std::arch::naked_asm!(
        ".cfi_startproc",
        "push rbp; .cfi_def_cfa_offset 16; .cfi_offset rbp, -16",
        "mov rbp, rsp; .cfi_def_cfa_register rbp",
        "mov rsp, rcx; call rdx; ud2",
        ".cfi_endproc",
    )
}

#[cfg(test)]
mod tests {
    use vm_runtime::native::Function;

    use super::VaList;

    unsafe extern "C" fn sum_of_products(pairs: u64, scale: u64, list: &mut VaList) -> f64 {
        // SAFETY: the test passes that many pairs.
        (0..pairs).map(|_| unsafe { (list.next_integer() * scale) as f64 * list.next_double() }).sum()
    }

    #[test]
    fn reads_arguments_from_registers_and_from_the_stack() {
        let function = variadic!(2, Function(sum_of_products as *const ()));
        macro_rules! call {
            ($($n:literal)*) => {
                // SAFETY: the function has two integer parameters, and then takes ten pairs.
                unsafe {
                    let function: unsafe extern "C" fn(u64, u64, ...) -> f64 = std::mem::transmute(function.0);
                    function(10, 2, $($n as u64, f64::from($n) / 2.0),*)
                }
            };
        }
        assert_eq!(call!(1 2 3 4 5 6 7 8 9 10), 385.0);
    }
}
