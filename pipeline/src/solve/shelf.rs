//! Keeps arrays in memory while there is room, and otherwise in a scratch file.

use std::borrow::Cow;
use std::ops::Range;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use bytemuck::Pod;
use plytree_storage::files::ScratchFile;

use crate::job::Result;

/// Many threads may share one. Its file only grows, so it serves one part.
pub(super) struct Shelf {
    free_bytes: AtomicUsize,
    file: ScratchFile,
}

/// An array on a [`Shelf`].
pub(super) enum Shelved<T> {
    InMemory(Box<[T]>),
    OnDisk(Range<u64>),
}

impl<T> Default for Shelved<T> {
    fn default() -> Self {
        Shelved::InMemory(Box::default())
    }
}

impl Shelf {
    pub(super) fn new(memory: usize, scratch: &Path) -> Result<Shelf> {
        Ok(Shelf { free_bytes: AtomicUsize::new(memory), file: ScratchFile::new(scratch)? })
    }

    pub(super) fn put<T: Pod>(&self, items: &[T]) -> Result<Shelved<T>> {
        let claim = |free: usize| free.checked_sub(size_of_val(items));
        Ok(match self.free_bytes.fetch_update(Relaxed, Relaxed, claim) {
            Ok(_) => Shelved::InMemory(items.into()),
            Err(_) => Shelved::OnDisk(self.file.append(bytemuck::cast_slice(items))?),
        })
    }

    pub(super) fn read<'a, T: Pod>(&self, shelved: &'a Shelved<T>) -> Result<Cow<'a, [T]>> {
        match shelved {
            Shelved::InMemory(items) => Ok(Cow::Borrowed(items)),
            Shelved::OnDisk(extent) => self.load(extent).map(Cow::Owned),
        }
    }

    /// Takes an array off, and frees its room.
    pub(super) fn take<T: Pod>(&self, shelved: Shelved<T>) -> Result<Vec<T>> {
        match shelved {
            Shelved::InMemory(items) => {
                self.free_bytes.fetch_add(size_of_val(&*items), Relaxed);
                Ok(items.into())
            }
            Shelved::OnDisk(extent) => self.load(&extent),
        }
    }

    pub(super) fn change<T: Pod, R>(
        &self,
        shelved: &mut Shelved<T>,
        change: impl FnOnce(&mut [T]) -> Result<R>,
    ) -> Result<R> {
        match shelved {
            Shelved::InMemory(items) => change(items),
            Shelved::OnDisk(extent) => {
                let mut items = self.load(extent)?;
                let result = change(&mut items)?;
                self.file.write_at(extent.start, bytemuck::cast_slice(&items))?;
                Ok(result)
            }
        }
    }

    fn load<T: Pod>(&self, extent: &Range<u64>) -> Result<Vec<T>> {
        let mut items = bytemuck::zeroed_vec((extent.end - extent.start) as usize / size_of::<T>());
        self.file.read_at(extent.start, bytemuck::cast_slice_mut(&mut items))?;
        Ok(items)
    }
}
