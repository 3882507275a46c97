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
                let stored = key::split(reader.keys(store, level, page)?);
                // A page of a small level reaches far past the keys.
                let skipped = count_below(stored, &many[0]);
                let ranks = level.ranks_of(page).skip(skipped);
                let stored = &stored[skipped..];
                let stored =
                    &stored[..stored.partition_point(|key| !key::less(&many[many.len() - 1], key))];
                let lasts = &mut [0; PAGE_NODES][..stored.len()];
                key::search_all((many, many.len()), stored, lasts);
                for ((key, &mut last), rank) in stored.iter().zip(lasts).zip(ranks) {
                    let end = last as usize + 1;
                    let twins =
                        many[..end].iter().rev().take_while(|twin| key::same(twin, key)).count();
                    (end - twins..end).for_each(|at| found(start + at, rank));
                }
            }
        }
        start = end;
    }
    Ok(())
}
