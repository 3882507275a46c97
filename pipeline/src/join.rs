use plytree_storage::{Level, PAGE_NODES, Reader, Result, Store};

use crate::key::{self, Key, count_below};

/// Calls `found` with the place and the rank of each of `keys` that `level` holds, in order. The
/// keys ascend. A page whose range has none of them is not read.
pub(crate) fn join<const W: usize>(
    reader: &mut Reader,
    (store, level): (&Store, &Level),
    keys: &[Key<W>],
    mut found: impl FnMut(usize, u64),
) -> Result<()> {
    let mut start = 0;
    while let Some(key) = keys.get(start).filter(|key| !level.ends_before(*key)) {
        let page = reader.page_for(store, level, key)?;
        let next = page.map_or(0, |page| page + 1);
        let mut end = keys.len();
        if next < level.pages() {
            let fence = &key::split(reader.fence(store, level, next)?)[0];
            end = start + count_below(&keys[start..], fence).max(1);
        }
        match (page, &keys[start..end]) {
            (None, _) => {}
            (Some(page), few) if few.len() <= PAGE_NODES => {
                reader.find_in(store, level, page, few.as_flattened(), |place, rank| {
                    found(start + place, rank)
                })?;
            }
            (Some(page), many) => {
                let mut at = 0;
                for (key, rank) in
                    key::split(reader.keys(store, level, page)?).iter().zip(level.ranks_of(page))
                {
                    at += count_below(&many[at..], key);
                    while many.get(at) == Some(key) {
                        found(start + at, rank);
                        at += 1;
                    }
                }
            }
        }
        start = end;
    }
    Ok(())
}
