//! Trims what unwinding costs the shared library on Linux and Android.

// Linked in, because loading libgcc_s would add a tenth to the start of a small program.
#[cfg(target_os = "linux")]
#[link(name = "gcc_eh", kind = "static", modifiers = "+whole-archive,-bundle")]
unsafe extern "C" {}

/// Stands in for the unwinder's function, for this library alone. With no frames to print, the
/// optimiser drops the 230 kB that Rust's panic message has for reading debug information, of
/// which a stripped library has none. Panics are still caught.
#[unsafe(no_mangle)]
extern "C" fn _Unwind_Backtrace(_visit: usize, _state: usize) -> i32 {
    const END_OF_STACK: i32 = 5;
    END_OF_STACK
}
std::arch::global_asm!(".hidden _Unwind_Backtrace");
