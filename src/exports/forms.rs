//! The exported symbols. While idle, each is a tail jump, in one of three forms:
//!
//! - `gated`: through the handle's own table if the gate is open, else through the slot.
//! - `guarded`: through the slot, but a null handle goes to the pipeline.
//! - `plain`: through the slot.
#![allow(clippy::missing_safety_doc, clippy::unused_unit)]

use std::sync::atomic::AtomicPtr;

use super::gates::GATES;
use super::{entry, layer};
use crate::api::{EXPORT_LIMIT, id};
use crate::driver::Route;

#[cfg(all(passes_words, target_arch = "x86_64"))]
macro_rules! jumps {
    (gated) => {
        "cmp rdi, qword ptr [rip + {gates} + {offset}]
         jbe 2f
         mov rax, qword ptr [rdi]
         jmp qword ptr [rax + {offset}]
      2: jmp qword ptr [rip + {slots} + {offset}]"
    };
    (guarded) => {
        "test rdi, rdi
         jz {stubs} + {stub}
         jmp qword ptr [rip + {slots} + {offset}]"
    };
    (plain) => {
        "jmp qword ptr [rip + {slots} + {offset}]"
    };
}

#[cfg(all(passes_words, target_arch = "aarch64"))]
macro_rules! jumps {
    (gated) => {
        concat!(
            "adrp x16, {gates} + {offset}
             ldr x16, [x16, :lo12:{gates} + {offset}]
             cmp x0, x16
             b.ls 2f
             ldr x16, [x0]
             ldr x16, [x16, {offset}]
             br x16
          2: ",
            jumps!(plain)
        )
    };
    (guarded) => {
        concat!("cbz x0, 2f\n", jumps!(plain), "\n2: b {stubs} + {stub}")
    };
    (plain) => {
        "adrp x16, {slots} + {offset}
         ldr x16, [x16, :lo12:{slots} + {offset}]
         br x16"
    };
}

#[cfg(passes_words)]
macro_rules! export {
    ($form:ident $version:literal $name:ident $abi:literal ($($argument:ident: $ty:ty),*) -> $returns:ty) => {
        #[unsafe(naked)]
        #[unsafe(no_mangle)]
        pub unsafe extern $abi fn $name($($argument: $ty),*) -> $returns {
            std::arch::naked_asm!(
                $version,
                jumps!($form),
                "/* Not every form uses {gates}, {stubs} and {stub}. */",
                gates = sym GATES,
                slots = sym SLOTS,
                offset = const id::$name.index() * size_of::<usize>(),
                stubs = sym entry::stubs,
                stub = const id::$name.index() * entry::STUB_BYTES,
            )
        }
    };
}

// x86 has no PC-relative loads, so `call` and `pop` stand in. The compiler would go through the
// global offset table, and then makes no tail call.
#[cfg(all(unix, target_arch = "x86"))]
macro_rules! jumps {
    (gated) => {
        "mov 4(%esp), %ecx
         call 3f
      3: pop %eax
         cmp {gates} + {offset} - 3b(%eax), %ecx
         jbe 2f
         mov (%ecx), %eax
         jmp *{offset}(%eax)
      2: jmp *{slots} + {offset} - 3b(%eax)"
    };
    (guarded) => {
        concat!("cmpl $0, 4(%esp)\n je {entry}\n", jumps!(plain))
    };
    (plain) => {
        "call 3f
      3: pop %eax
         jmp *{slots} + {offset} - 3b(%eax)"
    };
}

#[cfg(all(unix, target_arch = "x86"))]
macro_rules! export {
    ($form:ident $version:literal $name:ident $abi:literal ($($argument:ident: $ty:ty),*) -> $returns:ty) => {
        #[unsafe(naked)]
        #[unsafe(no_mangle)]
        pub unsafe extern $abi fn $name($($argument: $ty),*) -> $returns {
            std::arch::naked_asm!(
                $version,
                jumps!($form),
                "/* Not every form uses {gates} and {entry}. */",
                gates = sym GATES,
                slots = sym SLOTS,
                offset = const id::$name.index() * size_of::<usize>(),
                entry = sym entry::typed::$name::<{ Route::Program.number() }>,
                options(att_syntax),
            )
        }
    };
}

#[cfg(not(any(passes_words, all(unix, target_arch = "x86"))))]
macro_rules! export {
    ($form:ident $version:literal $name:ident $abi:literal ($($argument:ident: $ty:ty),*) -> $returns:ty) => {
        #[unsafe(no_mangle)]
        pub unsafe extern $abi fn $name($($argument: $ty),*) -> $returns {
            use std::sync::atomic::Ordering::Relaxed;
            let slot = || SLOTS[id::$name.index()].load(Relaxed).cast_const();
            // SAFETY: a gate is open only while every driver's objects start with a table that has
            // this function, and a slot holds nothing but this function.
            unsafe {
                let target = export!($form $name slot $($argument)*);
                std::mem::transmute::<*const (), unsafe extern $abi fn($($ty),*) -> $returns>(target)($($argument),*)
            }
        }
        #[cfg(target_os = "linux")]
        std::arch::global_asm!($version);
    };
    (gated $name:ident $slot:ident $handle:ident $($rest:ident)*) => {
        match $handle > GATES[id::$name.index()].load(Relaxed) {
            true => *(*($handle as *const *const *const ())).add(id::$name.index()),
            false => $slot(),
        }
    };
    (guarded $name:ident $slot:ident $handle:ident $($rest:ident)*) => {
        if $handle == 0 { const { entry::address(Route::Program, id::$name) } } else { $slot() }
    };
    (plain $name:ident $slot:ident $($rest:ident)*) => {
        $slot()
    };
}

include!(concat!(env!("OUT_DIR"), "/exports.rs"));
