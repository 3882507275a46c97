use plytree_storage::{Level, Reader, Result, Store};

use crate::key::{self, Key, count_below};

/// Calls `found` with the place of each of the sorted `keys` that `level` holds, in order. A page
/// whose range has none of them is not read.
pub(super) fn join<const W: usize>(
    reader: &mut Reader,
    (store, level): (&Store, &Level),
    keys: &[Key<W>],
    mut found: impl FnMut(usize),
) -> Result<()> {
    let mut start = 0;
    while let Some(key) = keys.get(start) {
        let page = reader.page_for(store, level, key)?;
        let next = page.map_or(0, |page| page + 1);
        let mut end = keys.len();
        if next < level.pages() {
            let fence = &key::split(reader.fence(store, level, next)?)[0];
            end = start + count_below(&keys[start..], fence).max(1);
        }
        if let Some(page) = page {
            let stored = key::split(reader.keys(store, level, page)?);
            let wanted = &keys[start..end];
            if wanted.len() <= stored.len() {
                intersect(wanted, stored, |place, _| found(start + place));
            } else {
                intersect(stored, wanted, |_, place| found(start + place));
            }
        }
        start = end;
    }
    Ok(())
}

/// Calls `both` with the two places of each key that is in both sorted lists.
fn intersect<const W: usize>(few: &[Key<W>], many: &[Key<W>], mut both: impl FnMut(usize, usize)) {
    let mut at = 0;
    for (place, key) in few.iter().enumerate() {
        at += count_below(&many[at..], key);
        match many.get(at) {
            Some(other) if other == key => both(place, at),
            Some(_) => {}
            None => break,
        }
    }
}
