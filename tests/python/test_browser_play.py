"""Play and Puzzles."""

import re

import pytest
from browsing import (
    PHONE,
    break_route,
    cell,
    choose,
    click,
    enter,
    expect_alert,
    expect_line,
    heading,
    marked,
    press,
    visit,
)
from conftest import plytree
from playwright.sync_api import expect


def test_a_game_is_stepped_through_copied_saved_and_explored(page, url):
    visit(page, url, "play", game="chess", second="person", moves="e2e4 e7e5 g1f3")
    press(page, "Back")
    heading(page, "White to move")
    expect_line(page, "e4 e5 Nf3")
    press(page, "Copy PGN")
    expect(page.locator("#copied")).to_have_text("Copied.")
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied.endswith("1. e4 e5 2. Nf3 *\n")
    with page.expect_download() as download:
        press(page, "Save PGN")
    assert download.value.suggested_filename == "chess.pgn"
    assert download.value.path().read_text() == copied
    press(page, "Open in Explore")
    expect(page.locator("#position")).to_contain_text("4p3/4P3/8/PPPP1PPP/RNBQKBNR w")


def test_a_move_from_an_earlier_position_goes_on_from_there(page, url):
    visit(page, url, "play", moves="c3-d4 b6-a5 d4-c5 d6:b4", ply=0, time=50)
    heading(page, "after 0 of 4 plies")
    click(page, "c3 d4")
    expect(page.locator(".line a")).to_have_count(2)


def test_a_puzzle_that_fails_to_come_leaves_the_form(page, url):
    break_route(page, "puzzle")
    visit(page, url, "puzzles", mate=5)
    heading(page, "No puzzle was made")
    page.unroute_all()
    choose(page, "Length", "Mate in 1")
    press(page, "Make")
    heading(page, "to move and mate in 1")


def test_a_solution_is_stepped_through(page, url):
    puzzle = plytree("puzzle --mate 2 --seed 3")
    visit(page, url, "puzzles", position=puzzle["position"])
    press(page, "Solution")
    heading(page, "after 1 of 3 plies")
    press(page, "Last")
    heading(page, "That was the solution")
    page.keyboard.press("Home")
    heading(page, "after 0 of 3 plies")


def test_legions_has_its_types_chosen_and_explained(page, url):
    visit(page, url, "play", game="legions", second="person")
    expect(page.locator("#rules")).to_contain_text(re.compile("bomb.*extra point.*Saboteur On"))
    choose(page, "Blue's first type", "Swarm")
    press(page, "Start")
    expect(page.get_by_role("button", name="Blue Swarm 7 3 3 3")).to_be_visible()
    for plies, square in enumerate(["11", "45", "13"], 1):
        click(page, square)
        expect(page.locator(".line a")).to_have_count(plies)
    expect(cell(page, "11")).to_have_attribute("aria-label", "11, Blue Swarm 8 4 4 4")
    expect(page.get_by_role("button", name="Blue Swarm 5 5 9 5")).to_be_visible()


def test_every_game_states_its_rules(page, url):
    for game in [*plytree_games(page, url), "go-5x5"]:
        visit(page, url, "play", game=game)
        expect(page.locator("#rules p")).to_have_text(re.compile(r"\w.{50}"))


def plytree_games(page, url):
    return [game["name"] for game in page.request.get(url + "api/info").json()["games"]]


def test_settings_wait_for_start_and_the_computer_can_be_paused(page, url):
    # The game must outlast the test, which one of Go need not: two passes end it.
    visit(page, url, "play", game="international", time=300)
    address = page.url
    choose(page, "White", "Monte Carlo")
    choose(page, "Game", "Chess")
    choose(page, "Game", "international")
    assert page.url == address
    expect(page.get_by_label("White", exact=True)).to_have_value("mcts")
    press(page, "Start")
    expect(page.locator(".line a").first).to_be_visible()
    menu = page.get_by_label("White", exact=True).element_handle()
    menu.focus()
    expect(page.locator(".line a").nth(page.locator(".line a").count() + 1)).to_be_visible()
    assert menu.evaluate("it => it === document.activeElement")
    page.get_by_role("button", name="Pause").click(delay=400)
    heading(page, "Paused")
    plies = page.locator(".line a").count()
    page.wait_for_timeout(300)
    assert page.locator(".line a").count() == plies
    press(page, "Resume")
    expect(page.locator(".line a").nth(plies)).to_be_visible()


def test_the_game_in_hand_and_the_explored_position_are_kept(page, url):
    visit(page, url, "explore", moves="g3-h4")
    page.goto(url + "#play?second=person&moves=c3-d4")
    expect_line(page, "c3-d4")
    page.get_by_label("Game", exact=True).press("ArrowDown")
    for tab, line in [("Play", "c3-d4"), ("Explore", "g3-h4"), ("Play", "c3-d4")]:
        page.get_by_role("link", name=tab, exact=True).click()
        expect_line(page, line)
    break_route(page, "position")
    click(page, "b6 a5")
    expect_alert(page, "does not answer")
    page.unroute_all()
    press(page, "Try again")
    expect_line(page, "c3-d4 b6-a5")
    expect_alert(page, "")


def test_a_failed_search_says_so_and_can_be_tried_again(page, url):
    break_route(page, "best")
    visit(page, url, "play", moves="c3-d4", time=50)
    heading(page, "Black's search failed")
    page.unroute_all()
    press(page, "Try again")
    heading(page, "White to move")


def test_players_keep_their_sides_from_any_position(page, url):
    visit(page, url, "play")
    choose(page, "White", "Alpha-beta")
    choose(page, "Black", "A person")
    enter(page, "From a position", "B:Wa1,c1:Bf8,h8")
    heading(page, "Black to move")
    click(page, "h8 g7")
    expect(page.locator(".line span").first).to_have_text("1…h8-g7")
    expect(page.locator(".line span").nth(1)).to_contain_text("2.")


@pytest.mark.parametrize("squares", ["46 37 19", "46 32 19", "46 28 19", "46 19"])
def test_a_capture_takes_any_route_or_its_last_square(page, url, squares):
    visit(page, url, "play", game="international", position="W:WK46:B41,23,1", second="person")
    expect(page.locator(".choices")).to_contain_text("A capture is compulsory")
    click(page, squares)
    expect_line(page, "46x37x19")


def test_a_piece_is_dragged(page, url):
    visit(page, url, "play", second="person")
    cell(page, "c3").drag_to(cell(page, "c5"))
    expect_line(page, "")
    cell(page, "c3").drag_to(cell(page, "d4"))
    expect_line(page, "c3-d4")


def test_a_piece_is_dragged_by_a_finger(page, url):
    page.set_viewport_size(PHONE)
    visit(page, url, "play", second="person")
    screen = page.context.new_cdp_session(page)
    screen.send("Emulation.setTouchEmulationEnabled", {"enabled": True})
    for event, names in [("touchStart", ["c3"]), ("touchMove", ["d4"]), ("touchEnd", [])]:
        boxes = [cell(page, name).bounding_box() for name in names]
        points = [{"x": box["x"] + 15, "y": box["y"] + 15} for box in boxes]
        screen.send("Input.dispatchTouchEvent", {"type": event, "touchPoints": points})
    expect_line(page, "c3-d4")


def test_promotion_offers_the_queen_first_tells_nothing_and_can_be_cancelled(page, url):
    visit(page, url, "puzzles", position="6nb/5Ppk/6pp/8/8/8/8/K7 w - - 0 1")
    heading(page, "mate in 1")
    for cancel in [lambda: press(page, "Cancel"), lambda: page.keyboard.press("Escape")]:
        click(page, "f7 f8")
        choices = page.locator(".choices button")
        expect(choices).to_have_text(["Queen", "Rook", "Bishop", "Knight", "Cancel"])
        expect(choices.first).to_be_focused()
        cancel()
        expect(choices).to_have_count(0)
    click(page, "f7 f8")
    press(page, "Knight")
    heading(page, "Solved")


@pytest.mark.parametrize(
    ("game", "params", "title", "cells"),
    [
        ("chess", {"moves": "e4 f5 Qh5"}, "Black to move, in check", "e8"),
        ("chess", {"moves": "f3 e5 g4 Qh4"}, "Black wins by checkmate", "e1"),
        ("chess", {"position": "k7/2Q5/8/8/8/8/8/K7 b"}, "A draw by stalemate", ""),
        ("tictactoe", {"moves": "a1 a2 b2 b1 c3"}, "X wins", "c3 b2 a1"),
        ("connect4", {"moves": "1 1 2 2 3 3 4"}, "X wins", "0 1 2 3"),
        ("othello-4x4", {"position": "oooo/oxxo/oxxo/ooo. x"}, "Black has no move, and must", ""),
    ],
)
def test_checks_mates_lines_and_passes_show(page, url, game, params, title, cells):
    visit(page, url, "play", game=game, second="person", **params)
    heading(page, title)
    assert marked(page, "alert") == cells.split()
