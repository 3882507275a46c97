//! Puts the libraries' advice in the words of the command line.
//!
//! A library knows nothing of flags. When its error advises a change, it does so in a last clause,
//! after a semicolon, and names each setting in backticks: ``t exists; add `force` to replace it``.

/// Each setting that advice can name, and its flag.
const FLAGS: [(&str, &str); 19] = [
    ("`columns`", "--columns"),
    ("`depth`", "--depth"),
    ("`depths`", "--depths"),
    ("`engine_timeout`", "--engine-timeout"),
    ("`force`", "--force"),
    ("`iterations`", "--iterations"),
    ("`level_dedup`", "--dedup level"),
    ("`material`", "--material"),
    ("`max_nodes`", "--max-nodes"),
    ("`memory`", "--memory"),
    ("`part_rows`", "--part-rows"),
    ("`pieces`", "--pieces"),
    ("`position`", "--position"),
    ("`root`", "--root"),
    ("`roots`", "--roots"),
    ("`rules`", "--rules LIB"),
    ("`sample`", "--sample"),
    ("`skip_bad`", "--skip-bad"),
    ("`within`", "--within"),
];

/// A library's message, with each setting in its advice spelled as a flag.
pub(crate) fn with_flags(message: &str) -> String {
    // A user's text may hold a semicolon too, but then a quote or a colon follows it.
    let is_advice = |clause: &str| clause.chars().all(|c| c.is_alphabetic() || " ,`_".contains(c));
    match message.rsplit_once("; ") {
        Some((cause, advice)) if is_advice(advice) => {
            let spell = |advice: String, &(setting, flag)| advice.replace::<&str>(setting, flag);
            format!("{cause}; {}", FLAGS.iter().fold(advice.to_owned(), spell))
        }
        _ => message.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn settings_in_advice_become_flags() {
        assert_eq!(
            with_flags("it is too large; narrow it with `root` or `depths`, or raise `max_nodes`"),
            "it is too large; narrow it with --root or --depths, or raise --max-nodes"
        );
    }

    #[test]
    fn the_users_own_text_is_left_alone() {
        assert_eq!(
            with_flags("a; `force` exists; add `force` to replace it"),
            "a; `force` exists; add --force to replace it"
        );
        for message in [
            "bad position \"a; `force`\"",
            "cannot read a; `memory`: it is a folder",
            "a job has `game` or `rules`, and not both",
            "there is no tree in `root`; `plytree generate` makes one",
        ] {
            assert_eq!(with_flags(message), message);
        }
    }
}
