//! Lines of moves, lists and files, as people write them.

use plytree_engine::games;
use plytree_engine::text::{Format, Item, Line, list_entries, read_file};

#[test]
fn move_numbers_are_no_plies() {
    let rules = games::by_name("russian").unwrap();
    let play = |text| Line::play(&*rules, rules.start(), text);
    assert_eq!(play("1.c3-d4 1... f6-e5").unwrap(), play("c3-d4 f6-e5").unwrap());
    assert_eq!(play("1. c3-d4 f6-e5 2.").unwrap().plies, 2);
    assert_eq!(play("1. c3-d4 c3-d4").unwrap_err().ply, 2);
}

#[test]
fn a_list_keeps_the_numbers_of_its_lines() {
    let entries = list_entries("# a comment\n\n \"a,b\" \n% another\nc");
    let entries = Vec::from_iter(entries.map(|entry| (entry.line, entry.text)));
    assert_eq!(entries, [(3, "a,b"), (5, "c")]);
}

#[test]
fn a_bad_position_spoils_no_other() {
    let rules = games::by_name("russian").unwrap();
    let text = "W:Wa2:Bb8\nW:Wc3:Bb8\n";
    let format = Format::detect(text, &*rules);
    let is_sound = |item| matches!(item, Item::Position { key: Ok(_), .. });
    assert_eq!(Vec::from_iter(format.read(text, &*rules).map(is_sound)), [false, true]);
}

#[test]
fn a_file_is_decoded_and_held_to_its_limit() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, b"\xe0\r\nb\r").unwrap();
    assert_eq!(read_file(file.path(), 5).unwrap(), "\u{430}\nb\n");
    assert!(read_file(file.path(), 4).unwrap_err().to_string().contains("larger than"));
}
