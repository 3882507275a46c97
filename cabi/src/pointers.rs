//! The header's conventions for pointers, arrays, text and structs that can grow.

use std::ffi::{CStr, OsStr, c_char, c_void};
use std::mem::MaybeUninit;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use plytree_engine::foreign::read_sized;

use crate::status::{Failure, PlytreeStatus, Result};

/// The argument of this `name`, which must not be NULL.
pub(crate) fn non_null<T>(pointer: Option<T>, name: &str) -> Result<T> {
    pointer
        .ok_or_else(|| Failure::new(PlytreeStatus::PlytreeNullPointer, format!("{name} is NULL")))
}

/// # Safety
/// `text` is null, or a C string that outlives `'a`.
unsafe fn bytes<'a>(text: *const c_char, name: &str) -> Result<&'a [u8]> {
    // SAFETY: see above.
    non_null((!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_bytes()), name)
}

/// # Safety
/// As for [`bytes`].
pub(crate) unsafe fn text<'a>(text: *const c_char, name: &str) -> Result<&'a str> {
    // SAFETY: see above.
    str::from_utf8(unsafe { bytes(text, name) }?)
        .map_err(|_| Failure::input(format!("{name} is not UTF-8")))
}

/// # Safety
/// As for [`bytes`].
pub(crate) unsafe fn path<'a>(path: *const c_char, name: &str) -> Result<&'a Path> {
    // SAFETY: see above.
    Ok(Path::new(OsStr::from_bytes(unsafe { bytes(path, name) }?)))
}

/// The caller's array, which may be NULL if it is empty.
///
/// # Safety
/// `items` is null, or has `count` items that outlive `'a`.
pub(crate) unsafe fn slice<'a, T>(items: *const T, count: usize, name: &str) -> Result<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    // SAFETY: see above.
    non_null((!items.is_null()).then(|| unsafe { std::slice::from_raw_parts(items, count) }), name)
}

/// A copy of the caller's options, with zero in each field that they lack.
///
/// # Safety
/// `options` is null or as [`read_sized`] asks.
pub(crate) unsafe fn options<T>(options: *const T) -> Result<T> {
    // SAFETY: see above; all zeros are a valid `T`.
    Ok(unsafe {
        if options.is_null() { std::mem::zeroed() } else { read_sized(options, "options")? }
    })
}

/// The `size` of a struct that the caller wants filled.
///
/// # Safety
/// `out` is null, or begins with its size.
pub(crate) unsafe fn size_of_struct<T>(out: *const T, name: &str) -> Result<usize> {
    // SAFETY: see above.
    let size = *non_null(unsafe { out.cast::<usize>().as_ref() }, name)?;
    if !(size_of::<usize>()..=4096).contains(&size) {
        return Err(Failure::input(format!("{name}.size is {size}; set it to sizeof the struct")));
    }
    Ok(size)
}

/// Fills as much of a struct as its `size` says that the caller has.
///
/// # Safety
/// `out` is null, or has as many writable bytes as its first field says.
pub(crate) unsafe fn write_sized<T>(out: *mut T, value: &T, name: &str) -> Result {
    const SIZE_FIELD: usize = size_of::<usize>();
    // SAFETY: see above.
    let size = unsafe { size_of_struct(out, name) }?;
    let value = std::ptr::from_ref(value).cast::<u8>();
    // SAFETY: both have at least this many bytes.
    unsafe {
        out.cast::<u8>()
            .add(SIZE_FIELD)
            .copy_from(value.add(SIZE_FIELD), size.min(size_of::<T>()) - SIZE_FIELD)
    };
    Ok(())
}

/// The caller's room for an array.
pub(crate) struct Array<'a, T> {
    /// There is none if the caller asks only for the count.
    room: Option<&'a mut [MaybeUninit<T>]>,
}

impl<'a, T> Array<'a, T> {
    /// # Safety
    /// `items` is null, or has room for `capacity` items that nothing else uses during `'a`.
    pub(crate) unsafe fn new(items: *mut T, capacity: usize, name: &str) -> Result<Self> {
        if items.is_null() {
            return non_null((capacity == 0).then_some(Array { room: None }), name);
        }
        let capacity = capacity.min(isize::MAX as usize / size_of::<T>());
        // SAFETY: see above.
        Ok(Array { room: Some(unsafe { std::slice::from_raw_parts_mut(items.cast(), capacity) }) })
    }

    /// Writes all of `items` or none, and returns their count.
    pub(crate) fn fill(
        self,
        items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>,
    ) -> Result<usize> {
        let items = items.into_iter();
        let room = self.room;
        let count = items.len();
        if let Some(capacity) =
            room.as_ref().map(|room| room.len()).filter(|&capacity| capacity < count)
        {
            return Err(Failure::new(
                PlytreeStatus::PlytreeShortBuffer,
                format!("there is room for {capacity}, and {count} are needed"),
            ));
        }
        room.into_iter().flatten().zip(items).for_each(|(slot, item)| _ = slot.write(item));
        Ok(count)
    }
}

impl Array<'_, c_char> {
    /// Writes `text` as a C string, and its `length` without the final zero.
    pub(crate) fn print(self, text: String, length: Option<&mut MaybeUninit<usize>>) -> Result {
        let count = self.fill((text + "\0").bytes().map(|byte| byte as c_char))?;
        length.map(|length| length.write(count - 1));
        Ok(())
    }
}

/// A callback's first argument.
pub(crate) struct UserData(pub(crate) *mut c_void);

// SAFETY: it is only handed back, and on other threads only if the caller has asked for them.
unsafe impl Sync for UserData {}

impl UserData {
    pub(crate) fn get(&self) -> *mut c_void {
        self.0
    }
}

/// Gives the caller a handle.
pub(crate) fn hand_out<T>(out: &mut MaybeUninit<*mut T>, handle: T) -> Result {
    put(out, Box::into_raw(Box::new(handle)))
}

/// Writes a call's result, as its last step.
pub(crate) fn put<T>(out: &mut MaybeUninit<T>, value: T) -> Result {
    out.write(value);
    Ok(())
}
