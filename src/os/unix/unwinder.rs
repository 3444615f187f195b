//! Trims what unwinding costs the shared library on Linux and Android.

/// Stands in for the unwinder's function, for this library alone. With no frames to print, the
/// optimiser drops the 230 kB that Rust's panic message has for reading debug information, of
/// which a stripped library has none. Panics are still caught.
#[unsafe(no_mangle)]
extern "C" fn _Unwind_Backtrace(_visit: usize, _state: usize) -> i32 {
    const END_OF_STACK: i32 = 5;
    END_OF_STACK
}
std::arch::global_asm!(".hidden _Unwind_Backtrace");

/// Linking libgcc_s would add a tenth to the start of a small program, and a copy of it 28 kB. So
/// it is opened when something unwinds, as glibc does it.
#[cfg(target_os = "linux")]
mod on_demand {
    use std::ffi::CStr;

    #[inline(never)]
    fn function(name: &CStr) -> *mut libc::c_void {
        // SAFETY: both names are text. Without an unwinder, nothing can go on.
        unsafe {
            let library = libc::dlopen(c"libgcc_s.so.1".as_ptr(), libc::RTLD_NOW);
            if library.is_null() {
                libc::abort();
            }
            libc::dlsym(library, name.as_ptr())
        }
    }

    macro_rules! forward {
        ($($name:ident $text:literal)*) => {$(
            #[unsafe(no_mangle)]
            unsafe extern "C-unwind" fn $name(a: usize, b: usize, c: usize) -> usize {
                type Function = unsafe extern "C-unwind" fn(usize, usize, usize) -> usize;
                // SAFETY: it is the function of this name, which takes at most three words.
                unsafe { std::mem::transmute::<*mut libc::c_void, Function>(function($text))(a, b, c) }
            }
            std::arch::global_asm!(concat!(".hidden ", stringify!($name)));
        )*};
    }

    forward! {
        _Unwind_DeleteException c"_Unwind_DeleteException"
        _Unwind_GetDataRelBase c"_Unwind_GetDataRelBase"
        _Unwind_GetIPInfo c"_Unwind_GetIPInfo"
        _Unwind_GetLanguageSpecificData c"_Unwind_GetLanguageSpecificData"
        _Unwind_GetRegionStart c"_Unwind_GetRegionStart"
        _Unwind_GetTextRelBase c"_Unwind_GetTextRelBase"
        _Unwind_RaiseException c"_Unwind_RaiseException"
        _Unwind_Resume c"_Unwind_Resume"
        _Unwind_SetGR c"_Unwind_SetGR"
        _Unwind_SetIP c"_Unwind_SetIP"
    }
}
