"""The main uses of the page, in Chromium. The other test_browser files go into each part."""

import re
from urllib.parse import urlencode

import pytest
from browsing import cell, choose, click, enter, heading, marked, press
from conftest import background, plytree, server
from playwright.sync_api import expect


def test_a_line_is_followed_in_a_stored_tree(page, url, tree):
    def expect_node(line):
        answer = plytree(f"query {tree('global')} --line '{line}'")
        expect(page.locator("#node")).to_contain_text(f"Node {answer['id']},")
        expect(page.locator("#position")).to_have_text(answer["position"])

    page.goto(url)
    click(page, "g3 h4")
    page.locator("#moves").get_by_role("link", name="b6-a5").click()
    expect_node("g3-h4 b6-a5")
    page.locator(".nearby").get_by_label("a3-b4").click()
    expect_node("g3-h4 b6-a5 a3-b4")
    for key, line in [("ArrowLeft", "g3-h4 b6-a5"), ("Home", ""), ("ArrowRight", "g3-h4")]:
        page.keyboard.press(key)
        expect_node(line)
    page.go_back()
    expect_node("")
    page.go_forward()
    page.reload()
    expect_node("g3-h4")

    enter(page, "Node id", "40")
    expect(page.locator("#node")).to_contain_text("Node 40,")
    expect(page.locator("#moves")).to_contain_text("transposition")
    enter(page, "Position", plytree(f"query {tree('global')} --id 400000")["position"])
    expect(page.locator(".line a")).to_have_count(9)
    expect(page.locator("#moves")).to_contain_text("leaves the tree")

    page.get_by_label("Games in PDN or PGN").fill(
        '[White "<b>A</b>"]\n1. cd4 {good} ba5 *\n1. ab4 *'
    )
    page.get_by_role("button", name="Load").click()
    page.get_by_role("button", name="1. <b>A</b>").click()
    expect_node("")
    page.get_by_role("button", name="Last").click()
    expect_node("c3-d4 b6-a5")


def test_moves_show_their_solved_values(page, tree):
    folder = tree("--game tictactoe --depth all")
    plytree(f"solve {folder}")
    with server(folder) as url:
        page.goto(url + "#explore?moves=b2")
        expect(page.locator("#moves .tag")).to_have_text(["A draw"] * 4 + ["X wins in 6 plies"] * 4)


def test_a_multiple_capture_is_picked_step_by_step(page, url):
    game = {"game": "international", "position": "W:W32:B28,19,18,1", "second": "person"}
    page.goto(f"{url}#play?{urlencode(game)}")
    expect(cell(page, "32")).to_have_text("32")
    click(page, "32")
    assert marked(page, "target") == ["23"]
    click(page, "23")
    assert (marked(page, "target"), marked(page, "victim")) == (["12", "14"], ["18", "19", "28"])
    click(page, "14")
    expect(page.locator(".line")).to_contain_text("32x23x14")
    assert marked(page, "taken") == ["19", "28"]
    page.get_by_role("button", name="Undo").click()
    expect(page.locator(".line")).to_have_text("No moves yet.")


@pytest.mark.parametrize("search", ["alphabeta", "mcts"])
def test_a_game_against_the_computer_is_finished_by_keyboard(page, url, search):
    page.goto(f"{url}#play?game=tictactoe&time=50&second={search}")
    for turn in range(5):
        heading(page, re.compile("X to move|wins|draw"))
        if page.locator(".ended").count():
            break
        cell(page, "a3").focus()
        while "legal move" not in page.locator(":focus").get_attribute("aria-label"):
            page.keyboard.press("ArrowRight")
        page.keyboard.press("Enter")
        expect(page.locator(".line a").nth(2 * turn)).to_be_visible()
    expect(page.locator(".ended h2")).to_have_text(re.compile("O wins|A draw"))


def test_promotions_cards_and_passes_are_chosen(page, url):
    page.goto(f"{url}#play?game=chess&second=person&position=k7/4P3/8/8/8/8/8/K7+w")
    click(page, "e7 e8")
    page.get_by_role("button", name="Knight").click()
    heading(page, "pieces to mate")
    page.get_by_role("button", name="Turn").click()
    expect(page.locator(".cell").first).to_have_attribute("data-cell", "h1")

    choose(page, "Game", "legions")
    expect(page.get_by_label("Blue", exact=True)).to_be_visible()
    press(page, "Start")
    page.get_by_role("button", name="Blue Keeper 9 5 1 5").click()
    click(page, "23")
    expect(page.locator(".line a")).to_have_text("523")

    enter(page, "Another size", "go-2x2-komi0.5")
    for side in ("Black", "White"):
        heading(page, f"{side} to move")
        page.get_by_role("button", name="pass").click()
    heading(page, "White wins")


def test_a_puzzle_is_solved(page, url):
    page.goto(url + "#puzzles")
    heading(page, "mate in 2")
    puzzle = plytree("puzzle --mate 2 --seed 3")
    enter(page, "From a FEN", puzzle["position"])
    expect(page.get_by_label("From a FEN")).to_have_attribute("placeholder", puzzle["position"])
    key, _, mate = puzzle["solution"]
    moves = plytree(f"moves --game chess --position '{puzzle['position']}'")["moves"]
    wrong = next(move["move"] for move in moves if move["move"] != key and len(move["move"]) == 4)
    click(page, f"{wrong[:2]} {wrong[2:]}")
    expect(page.locator("#remark")).to_contain_text("is wrong")
    page.get_by_role("button", name="Hint").click()
    assert marked(page, "hint") == [key[:2]]
    click(page, f"{key[:2]} {key[2:]}")
    heading(page, "mate in 1")
    click(page, f"{mate[:2]} {mate[2:]}")
    heading(page, "Solved")


def test_a_bad_position_is_named_and_markup_stays_text(page, url):
    markup = "W:W<img src=x onerror=alert(1)>"
    page.goto(url)
    enter(page, "Position", "W:Wa2:B")
    expect(page.get_by_role("alert")).to_contain_text("a2 is a light square")
    enter(page, "Position", markup)
    expect(page.get_by_role("alert")).to_contain_text(markup)
    page.goto(f"{url}#play?{urlencode({'position': markup})}")
    expect(page.get_by_role("link", name="Start again")).to_be_visible()
    assert page.locator("#error p *, main img").count() == 0


def test_the_overview_follows_a_running_job(page, tmp_path):
    job = f"generate --game russian --width 20k --threads 1 --out {tmp_path} --depth"
    plytree(f"{job} 3")
    with server(tmp_path) as url:
        page.goto(url + "#overview")
        expect(page.locator(".chart rect")).to_have_count(4)
        with background(*f"{job} 10000".split()):
            expect(page.locator("#job")).to_contain_text("A job is running")
            expect(page.locator("main")).to_contain_text("This tree is sampled")
        expect(page.locator("dl")).to_contain_text("stopped")


def test_every_game_fits_a_phone(page, url):
    page.set_viewport_size({"width": 340, "height": 700})
    games = page.request.get(url + "api/info").json()["games"]
    for address in ["explore", "overview", *(f"play?game={game['name']}" for game in games)]:
        page.goto("about:blank")
        page.goto(f"{url}#{address}")
        expect(page.locator("h2").first).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 340, address


def test_quick_keys_all_count_and_typed_text_stays(page, url):
    page.goto(url + "#explore?moves=c3-d4+f6-e5+d4:f6+g7:e5&ply=0")
    page.get_by_label("Position", exact=True).fill("half typed")
    cell(page, "a1").click()
    for _ in range(3):
        page.keyboard.press("ArrowRight")
    expect(page.locator(".line [aria-current]")).to_have_text("d4:f6")
    expect(page.get_by_label("Position", exact=True)).to_have_value("half typed")
