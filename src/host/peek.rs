//! Reads the program's memory without trusting its pointers.
//!
//! A driver may refuse a call without looking at them, so the shim must not crash on them either.
//! The kernel is asked once about each page. What comes back is valid until the call returns.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use bytemuck::Pod;

use crate::os;

/// No system has smaller pages.
const PAGE: usize = 4096;
const REMEMBERED_BITS: u32 = 10;

/// The last addresses of pages that were readable. Each may be in either place of a pair.
static READABLE: [AtomicUsize; 1 << REMEMBERED_BITS] = [const { AtomicUsize::new(0) }; _];

#[inline(always)]
fn place_of(page: usize) -> usize {
    (((page / PAGE) as u32).wrapping_mul(0x9e37_79b9) >> (32 - REMEMBERED_BITS)) as usize
}

#[inline(never)]
fn check_pages(start: usize, length: usize) -> bool {
    let Some(last) = start
        .checked_add(length.saturating_sub(1))
        .filter(|_| start >= PAGE)
    else {
        return false;
    };
    let mut address = start;
    loop {
        let page = address | (PAGE - 1);
        let (first, second) = (&READABLE[place_of(page)], &READABLE[place_of(page) ^ 1]);
        if first.load(Relaxed) != page && second.load(Relaxed) != page {
            if !os::can_read(address) {
                return false;
            }
            second.store(first.load(Relaxed), Relaxed);
            first.store(page, Relaxed);
        }
        if last <= page {
            return true;
        }
        address = page + 1;
    }
}

#[inline(always)]
pub fn bytes<'a>(address: usize, length: usize) -> Option<&'a [u8]> {
    let page = address | (PAGE - 1);
    let is_known = length <= page - address && READABLE[place_of(page)].load(Relaxed) == page;
    // SAFETY: every page of the range is readable, and the program keeps it so during its call.
    (is_known || check_pages(address, length))
        .then(|| unsafe { std::slice::from_raw_parts(address as *const u8, length) })
}

#[inline(always)]
pub fn read<T: Pod>(address: usize) -> Option<T> {
    bytes(address, size_of::<T>()).map(bytemuck::pod_read_unaligned)
}

/// An array's items, up to the first that can't be read.
#[inline(always)]
pub fn items<T: Pod>(address: usize, count: usize) -> impl Iterator<Item = T> + Clone {
    (0..count).map_while(move |index| read(address.wrapping_add(index * size_of::<T>())))
}

/// Item `index` of an array of handles or pointers. For paths where size matters more than speed.
#[inline(never)]
pub fn word(array: usize, index: usize) -> Option<usize> {
    read(array.wrapping_add(index.wrapping_mul(size_of::<usize>())))
}

/// [`items`] by way of [`word`].
pub fn words(array: usize, count: usize) -> impl Iterator<Item = usize> {
    (0..count).map_while(move |index| word(array, index))
}

/// The text before the first zero, cut at `limit` bytes.
pub fn text<'a>(address: usize, limit: usize) -> Option<&'a [u8]> {
    let mut length = 0;
    while length < limit {
        let start = address.checked_add(length)?;
        let in_page = (PAGE - start % PAGE).min(limit - length);
        bytes(start, 1)?;
        // SAFETY: the rest of this page is readable.
        let found = unsafe { libc::strnlen(start as *const _, in_page) };
        length += found;
        if found < in_page {
            break;
        }
    }
    bytes(address, length)
}

/// The `(key, value)` pairs of a property list, which may be null.
pub fn properties<T: Pod + Default + PartialEq>(list: usize) -> impl Iterator<Item = (T, T)> {
    let mut items = items::<T>(list, usize::MAX / size_of::<T>());
    std::iter::from_fn(move || {
        Some((
            items.next().filter(|key| *key != T::default())?,
            items.next()?,
        ))
    })
}

/// Stores an output for the program, unless it passed null.
///
/// # Safety
/// `address` is an output of the program's call, with room for a `T`.
#[inline(always)]
pub unsafe fn write<T: Pod>(address: usize, value: T) {
    if bytes(address, size_of::<T>()).is_some() {
        // SAFETY: by this function's contract.
        unsafe { (address as *mut T).write_unaligned(value) };
    }
}

/// The pieces of source that `clCreateProgramWithSource` is given. `None` for one that can't be read.
pub fn sources<'a>(
    strings: usize,
    count: usize,
    lengths: usize,
) -> impl Iterator<Item = Option<&'a [u8]>> {
    (0..count).map(move |index| {
        let offset = index * size_of::<usize>();
        let string = read(strings.wrapping_add(offset))?;
        match if lengths == 0 {
            0
        } else {
            read(lengths.wrapping_add(offset))?
        } {
            0 => text(string, usize::MAX),
            length => bytes(string, length),
        }
    })
}
