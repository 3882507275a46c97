"""Explore and Overview."""

import fcntl

import pytest
from browsing import (
    PHONE,
    break_route,
    click,
    enter,
    expect_alert,
    expect_line,
    heading,
    press,
    visit,
)
from conftest import plytree, server
from playwright.sync_api import expect


def paste(page, text):
    page.get_by_label("Games in PDN or PGN").fill(text)
    press(page, "Load")


def test_the_best_move_comes_first_and_values_name_the_winner(page, table_url):
    visit(page, table_url, "explore", position="W:WKc5,Kg3:BKb8")
    rows = page.locator("#moves tbody tr")
    expect(rows.first).to_contain_text("★")
    expect(page.locator("#moves .best")).to_have_count(1)
    value = page.locator("#node .tag").inner_text()
    assert value.startswith("White wins in ") and value.endswith(" plies")
    expect(rows.first.locator(".tag")).to_have_text(value)
    rows.first.get_by_role("link").click()
    heading(page, "Black to move")
    expect(page.locator("#node .tag")).to_contain_text("White wins in")


@pytest.mark.parametrize(
    ("position", "moves", "title"),
    [
        ("B:Wc3:B", "", "White wins"),
        ("W:WKa3,Kc1:BKh8", "a3-b4 h8-g7 b4-a3 g7-h8 " * 2, "A draw"),
    ],
)
def test_no_value_contradicts_a_result(page, table_url, position, moves, title):
    visit(page, table_url, "explore", position=position, moves=moves)
    heading(page, title)
    expect(page.locator(".tag, .best, .nearby .win, .nearby .loss")).to_have_count(0)


def test_columns_show_with_a_bar_of_results(page, book_url):
    visit(page, book_url, "explore")
    titles = ["Move", "games", "results", "minimax for White", "paths", "Node"]
    expect(page.locator("#moves th")).to_have_text(titles)
    first = page.locator("#moves tbody tr").first
    expect(first.locator("td")).to_contain_text(["c3-d4 ★", "3", "67%", "10", "1"])
    expect(first.get_by_label("White won 2, 1 drawn, Black won 0")).to_be_visible()
    expect(page.locator("#columns")).to_contain_text("games4")
    expect(page.locator("main")).to_contain_text("This tree is partial")


def test_a_pasted_game_shows_its_players_and_what_the_tree_has(page, book_url):
    visit(page, book_url, "explore")
    paste(page, '[White "Ann"][Black "Bo"][Result "0-2"] 1. c3-d4 b6-a5 2. d4-c5 d6:b4 0-2')
    heading(page, "Ann – Bo, 0-2")
    expect(page.locator(".line .outside")).to_have_text(["d4-c5", "d6:b4"])
    expect(page.locator("main")).to_contain_text("The tree has 2 of these 4 plies")
    click(page, "g3 h4")
    heading(page, "The line")


def test_no_game_and_no_reset_is_cut(page, url):
    visit(page, url, "explore")
    paste(page, "1. c3-d4 *\n" * 200 + '1. a3-b4 /FEN "B:Wc3:Bh8"/ h8-g7 *')
    press(page, "More, from game 201")
    press(page, "201. part 2 of 2")
    expect(page.locator(".grid")).to_be_in_viewport(ratio=1)
    expect(page.locator("#position")).to_have_text("B:Wc3:Bh8")
    expect_line(page, "h8-g7")
    assert page.locator("#games").evaluate("it => it.scrollTop") > 0


def test_the_board_is_in_view_after_a_form(page, url):
    page.set_viewport_size(PHONE)
    for action in [
        lambda: enter(page, "Position", "W:Wc3:Bh8"),
        lambda: enter(page, "Node id", "40"),
        lambda: paste(page, "1. c3-d4 *"),
    ]:
        visit(page, url, "explore")
        page.get_by_role("button", name="Load").scroll_into_view_if_needed()
        expect(page.locator(".grid")).not_to_be_in_viewport(ratio=1)
        action()
        expect(page.locator(".grid")).to_be_in_viewport(ratio=1)


def test_a_table_opens_on_its_longest_win_and_takes_a_position_by_hand(page, table_url, tree):
    longest = plytree(f"stats {tree('--game russian --pieces 3 --depth all')} --values")["longest"]
    page.goto(table_url)
    heading(page, "The longest win")
    expect(page.locator("#node")).to_contain_text(f"wins in {longest['distance']} plies")
    press(page, "Set up by hand")
    press(page, "Clear")
    for piece, squares in [("White king", "c5 g3 a1 a1"), ("Black man", "b8 a8")]:
        press(page, piece)
        for square in squares.split():
            page.locator(".cell").nth(
                8 * (8 - int(square[1])) + "abcdefgh".index(square[0])
            ).click()
    page.evaluate("document.activeElement.blur()")
    page.keyboard.press("End")
    page.get_by_label("To move").select_option("Black")
    press(page, "Done")
    expect(page.locator("#position")).to_have_text("B:WKc5,Kg3:Bb8")


@pytest.mark.parametrize(
    ("game", "pieces", "position"),
    [
        ("chess", {"White king": "a1", "Black king": "h8"}, "7k/8/8/8/8/8/8/K7 w - - 0 1"),
        ("tictactoe", {"X": "a1", "O": "b2"}, ".../.o./x.. x"),
    ],
)
def test_other_games_are_set_up_by_hand(page, url, game, pieces, position):
    visit(page, url, "explore", game=game, edit=1)
    press(page, "Clear")
    for piece, squares in pieces.items():
        press(page, piece)
        click(page, squares)
    press(page, "Done")
    expect(page.locator("#position")).to_have_text(position)


def test_an_unsolved_table_opens_on_an_unfinished_game(page, tree):
    with server(tree("--game russian --pieces 2 --depth 0")) as url:
        page.goto(url)
        heading(page, "to move")


def test_the_overview_outlives_a_failed_poll_and_names_its_scales(page, tree):
    with server(tree("sampled")) as url:
        visit(page, url, "overview")
        heading(page, "logarithmic")
        expect(page.locator("dl")).to_contain_text("a sample of 300 a level")
        break_route(page, "stats")
        expect_alert(page, "does not answer")
        expect(page.locator("dl")).to_contain_text("unknown")
        page.unroute_all()
        expect(page.locator("dl")).to_contain_text("complete")
        expect_alert(page, "")
        visit(page, url, "explore")
        expect(page.locator("main")).to_contain_text("This tree is a sample")


def test_the_overview_of_a_job_that_makes_no_level_counts_its_work(page, tmp_path):
    plytree(f"generate --game tictactoe --depth all --out {tmp_path}")
    (tmp_path / "plytree.work").mkdir()
    (tmp_path / "plytree.work/plytree-0000000000000001-values").write_bytes(bytes(3 << 20))
    with server(tmp_path) as url, open(tmp_path / "plytree.lock", "a") as lock:
        fcntl.lockf(lock, fcntl.LOCK_EX)
        visit(page, url, "overview")
        expect(page.locator("#job")).to_contain_text("on the finished levels")
        expect(page.locator("dl")).to_contain_text("On disk3.1 MiBOf that, unfinished work3.0 MiB")
