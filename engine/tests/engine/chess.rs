//! What chess adds to the conformance suite.

use plytree_engine::Outcome;

use crate::{after, assert_refused, text_after};

const BUSY: &str = "r3k2r/1P6/8/3pP3/8/2N3N1/6b1/R3K2R w KQkq d6";

#[test]
fn a_position_has_no_counters_and_no_idle_en_passant_square() {
    assert_eq!(text_after("chess", "", "Nf3 Nf6 Ng1 Ng8"), text_after("chess", "", ""));
    assert!(text_after("chess", "", "e4").ends_with(" b KQkq - 0 1"));
    assert!(text_after("chess", "", "e4 a6 e5 d5").ends_with(" w KQkq d6 0 1"));
    // Taking would bare the king along the rank.
    assert_eq!(
        text_after("chess", "8/8/8/K2pP2r/8/8/8/7k w - d6 120 80", ""),
        "8/8/8/K2pP2r/8/8/8/7k w - - 0 1"
    );
}

#[test]
fn moves_read_as_people_write_them() {
    let (rules, key) = after("chess", BUSY, "").unwrap();
    for (written, uci, san) in [
        ("O-O-O 0-0-0 o-o-o e1c1 Kc1", "e1c1", "O-O-O"),
        ("exd6 ed6 e5xd6e.p. E5D6", "e5d6", "exd6"),
        ("bxa8=Q+ bxa8Q b7a8q ba8(q)!", "b7a8q", "bxa8=Q+"),
        ("Nce4 nce4 Nc3-e4?! c3e4", "c3e4", "Nce4"),
        ("b8=N b8n", "b7b8n", "b8=N"),
    ] {
        written.split(' ').for_each(|text| assert_eq!(rules.play(&key, text).unwrap().text, uci));
        assert_eq!(rules.san(&key, uci).unwrap().unwrap(), san);
    }
}

#[test]
fn only_mate_and_stalemate_end_a_line() {
    for (position, outcome) in [
        ("7k/6Q1/6K1/8/8/8/8/8 b", Some(Outcome::Loss)),
        ("7k/5Q2/6K1/8/8/8/8/8 b", Some(Outcome::Draw)),
        ("7k/8/6K1/8/8/8/8/8 b - - 100 90", None),
    ] {
        let (rules, key) = after("chess", position, "").unwrap();
        assert_eq!(rules.outcome(&key), Ok(outcome));
    }
}

#[test]
fn errors_name_the_cause() {
    assert_refused(
        "chess",
        &[
            ("8/8/8 w", "", "8 ranks"),
            ("k8/8/8/8/8/8/8/K7 w", "", "rank 8 has 9 squares"),
            ("k6z/8/8/8/8/8/8/K7 w", "", "'z' on rank 8"),
            ("k7/8/8/8/8/8/8/K7", "", "side to move"),
            ("k7/8/8/8/8/8/8/8 w", "", "White has 0 kings"),
            ("kK6/8/8/8/8/8/8/8 w", "", "side by side"),
            ("k6P/8/8/8/8/8/8/K7 w", "", "pawn cannot stand on h8"),
            ("k7/8/8/8/8/P7/PPPPPPPP/K7 w", "", "9 of them pawns"),
            ("k6R/8/8/8/8/8/8/K7 w", "", "Black is in check"),
            ("k6R/2N5/8/8/8/8/8/K6B b", "", "check from 3"),
            ("k7/8/8/8/8/8/8/K6R w K", "", "king on e1"),
            ("k7/8/8/8/8/8/8/K7 w - e6", "", "passed e6"),
            ("k7/8/8/8/8/8/8/K7 w - - x", "", "counter"),
            (BUSY, "Ne4", "could be Nce4 or Nge4"),
            (BUSY, "b8", "could be b8=N or"),
            (BUSY, "O-O", "not legal"),
            (BUSY, "Bxa8", "not legal"),
            (BUSY, "d6", "not legal"),
            (BUSY, "hello", "written as"),
        ],
    );
}
