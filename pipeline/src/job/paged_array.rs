//! An array with an item for each node, in bounded memory.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use bytemuck::Pod;
use plytree_storage::{IoContext, Result};

/// The items that move to and from the disk together.
pub(crate) const PAGE: usize = 1 << 16;

/// Starts as zeros, and spills to a file with no name. Visit it in ascending order, and each pass
/// moves a page once at most.
pub(crate) struct PagedArray<T> {
    pages: Vec<Page<T>>,
    /// The pages in memory, the oldest first.
    resident: VecDeque<usize>,
    capacity: usize,
    folder: PathBuf,
    file: Option<File>,
}

#[derive(Clone)]
enum Page<T> {
    Zeros,
    OnDisk,
    InMemory(Box<[T]>),
}

impl<T: Pod> PagedArray<T> {
    pub(crate) fn new(len: u64, memory: usize, scratch: &Path) -> PagedArray<T> {
        PagedArray {
            pages: vec![Page::Zeros; len.div_ceil(PAGE as u64) as usize],
            resident: VecDeque::new(),
            capacity: (memory / (PAGE * size_of::<T>())).max(1),
            folder: scratch.into(),
            file: None,
        }
    }

    #[inline]
    pub(crate) fn at(&mut self, index: u64) -> Result<&mut T> {
        Ok(&mut self.page(index as usize / PAGE)?[index as usize % PAGE])
    }

    #[inline]
    pub(crate) fn page(&mut self, number: usize) -> Result<&mut [T]> {
        if !matches!(self.pages[number], Page::InMemory(_)) {
            self.load(number)?;
        }
        let Page::InMemory(items) = &mut self.pages[number] else {
            unreachable!("it was just loaded")
        };
        Ok(items)
    }

    #[cold]
    fn load(&mut self, number: usize) -> Result<()> {
        if self.resident.len() >= self.capacity {
            self.evict()?;
        }
        let mut items = bytemuck::zeroed_slice_box(PAGE);
        if let (Page::OnDisk, Some(file)) = (&self.pages[number], &self.file) {
            file.read_exact_at(bytemuck::cast_slice_mut(&mut items), Self::offset(number))
                .context("read a spilled file in", &self.folder)?;
        }
        self.pages[number] = Page::InMemory(items);
        self.resident.push_back(number);
        Ok(())
    }

    fn evict(&mut self) -> Result<()> {
        let number = self.resident[0];
        let folder = &self.folder;
        let file = match &mut self.file {
            Some(file) => file,
            none => none.insert(
                fs::create_dir_all(folder)
                    .and_then(|()| tempfile::tempfile_in(folder))
                    .context("spill into", folder)?,
            ),
        };
        if let Page::InMemory(items) = &self.pages[number] {
            file.write_all_at(bytemuck::cast_slice(items), Self::offset(number))
                .context("spill into", folder)?;
        }
        self.pages[number] = Page::OnDisk;
        self.resident.pop_front();
        Ok(())
    }

    fn offset(number: usize) -> u64 {
        (number * PAGE * size_of::<T>()) as u64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn items_survive_a_spill() {
        let scratch = tempfile::tempdir().unwrap();
        let len = 5 * PAGE as u64 + 3;
        let stride = 9973;
        let mut array = PagedArray::<u32>::new(len, 8 * PAGE, scratch.path());
        for _ in 0..2 {
            (0..len).step_by(stride).for_each(|index| *array.at(index).unwrap() += index as u32);
        }
        assert!(array.file.is_some() && array.resident.len() == 2);
        for index in 0..len {
            let expected = if index % stride as u64 == 0 { 2 * index as u32 } else { 0 };
            assert_eq!(*array.at(index).unwrap(), expected);
        }
    }
}
