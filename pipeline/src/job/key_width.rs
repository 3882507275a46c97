//! Jobs are compiled once for each width of key, so that their hot loops know it.

/// Evaluates an expression with the constant `W` set to a key width.
macro_rules! with_width {
    ($words:expr, $W:ident => $body:expr) => {
        with_width!(@each $words, $W => $body, 1 2 3 6 12)
    };
    (@each $words:expr, $W:ident => $body:expr, $($width:literal)*) => {{
        const _: () = assert!(matches!(plytree_engine::KEY_WIDTHS, [$($width),*]));
        match $words {
            $($width => {
                const $W: usize = $width;
                $body
            })*
            words => Err($crate::job::Error::Input(format!("keys of {words} words are not supported"))),
        }
    }};
}
pub(crate) use with_width;
