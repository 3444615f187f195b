//! Entries as two-instruction stubs, which keeps the library small.
//!
//! A stub's number and the program's return address travel in the first two floating-point
//! registers, which no OpenCL function uses. So one function serves all of the same arity.

use std::arch::naked_asm;

use crate::api::{ARITIES, FUNCTION_COUNT, Function, MOST_PARAMETERS, SLOT_COUNT, clml};
use crate::driver::Route;
use crate::exports::pipeline;

pub const STUB_BYTES: usize = if cfg!(target_arch = "x86_64") { 10 } else { 8 };
/// A stub's number is its route, above this many bits of its function.
const FUNCTION_BITS: u32 = 12;

/// `Host` and `Drivers` have entries only for the functions with a slot, and `Table` for CLML's.
pub const fn address(route: Route, function: Function) -> *const () {
    let first = match route {
        Route::Program => 0,
        Route::Pointer => FUNCTION_COUNT,
        Route::Host => 2 * FUNCTION_COUNT,
        Route::Drivers => 2 * FUNCTION_COUNT + SLOT_COUNT,
        Route::Table(version) => {
            2 * (FUNCTION_COUNT + SLOT_COUNT) + version as usize * clml::COUNT - clml::FIRST
        }
    };
    (stubs as *const ()).wrapping_byte_add((first + function.index()) * STUB_BYTES)
}

macro_rules! define_entries {
    ($([$($name:ident)*])*) => {
        static BY_ARITY: Entries = Entries([$({
            unsafe extern "C" fn entry($($name: u64,)* stub: f32, caller: f64) -> u64 {
                // SAFETY: the stub of a function with these arguments jumped here.
                unsafe { enter(stub.to_bits(), &[$($name),*], caller.to_bits() as usize) }
            }
            entry as *const ()
        }),*]);
    };
}
crate::abi::for_each_arity!(define_entries);

#[repr(transparent)]
struct Entries([*const (); 21]);
const _: () = assert!(MOST_PARAMETERS < 21);
// SAFETY: they are the addresses of functions.
unsafe impl Sync for Entries {}

#[inline(always)]
unsafe fn enter(stub: u32, words: &[u64], caller: usize) -> u64 {
    let route = (stub >> FUNCTION_BITS) as u8;
    // SAFETY: the stub passed the program's arguments on.
    unsafe {
        pipeline::enter(
            route,
            Function::numbered((stub % (1 << FUNCTION_BITS)) as u16),
            words,
            caller,
        )
    }
}

macro_rules! stubs {
    ([$($stub:literal),*] [$($shared:literal),*]) => {
        #[unsafe(naked)]
        pub unsafe extern "C" fn stubs() {
            naked_asm!(
                ".set .Lclshim_route, 0",
                ".macro clshim_route first, count",
                ".set .Lclshim_stub, (.Lclshim_route << {bits}) + \\first",
                ".rept \\count",
                $($stub,)*
                ".set .Lclshim_stub, .Lclshim_stub + 1",
                ".endr",
                ".set .Lclshim_route, .Lclshim_route + 1",
                ".endm",
                ".irp count, {all}, {all}, {slots}, {slots}",
                "clshim_route 0, \\count",
                ".endr",
                ".rept {tables}",
                "clshim_route {first_in_tables}, {in_tables}",
                ".endr",
                ".purgem clshim_route",
                "2:",
                $($shared,)*
                all = const FUNCTION_COUNT,
                slots = const SLOT_COUNT,
                tables = const clml::VERSION_COUNT,
                first_in_tables = const clml::FIRST,
                in_tables = const clml::COUNT,
                bits = const FUNCTION_BITS,
                mask = const (1 << FUNCTION_BITS) - 1,
                arities = sym ARITIES,
                entries = sym BY_ARITY,
            )
        }
    };
}

// Spelt as bytes, or the assembler would shorten the last jumps: mov eax, stub; jmp 2f.
#[cfg(target_arch = "x86_64")]
stubs!(
    [".byte 0xb8", ".long .Lclshim_stub", ".byte 0xe9", ".long 2f - . - 4"]
    [
        "movd xmm0, eax",
        "movq xmm1, qword ptr [rsp]",
        "and eax, {mask}",
        "lea r11, [rip + {arities}]",
        "movzx eax, byte ptr [r11 + rax]",
        "lea r11, [rip + {entries}]",
        "jmp qword ptr [r11 + 8 * rax]"
    ]
);

#[cfg(target_arch = "aarch64")]
stubs!(
    ["mov w16, #.Lclshim_stub", "b 2f"]
    [
        "fmov s0, w16",
        "fmov d1, x30",
        "and w16, w16, #{mask}",
        "adrp x17, {arities}",
        "add x17, x17, :lo12:{arities}",
        "ldrb w16, [x17, x16]",
        "adrp x17, {entries}",
        "add x17, x17, :lo12:{entries}",
        "ldr x17, [x17, x16, lsl #3]",
        "br x17"
    ]
);
