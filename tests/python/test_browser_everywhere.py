"""What holds on every page: the keyboard, phones, errors, accessibility, and another browser."""

import re
import shutil

import pytest
from browsing import PHONE, cell, enter, expect_alert, expect_line, heading, visit
from conftest import ROOT
from marionette_driver import By, Wait
from marionette_driver.marionette import Marionette
from playwright.sync_api import expect

AXE = ROOT / "cli/web/node_modules/axe-core/axe.min.js"


@pytest.mark.parametrize(
    ("tab", "params", "target", "title"),
    [
        ("explore", {"moves": "c3-d4"}, "[data-key=Back]", "White to move"),
        ("explore", {}, "#moves a", "Black to move"),
        ("explore", {"moves": "c3-d4 b6-a5"}, ".line a", "Black to move"),
        ("play", {"game": "connect4", "second": "person"}, ".cell", "O to move"),
        ("play", {"game": "takeaway", "position": "1"}, ".choices button", "wins"),
        ("play", {"moves": "c3-d4", "second": "person"}, "[data-key=Undo]", "White to move"),
    ],
)
def test_the_focus_stays_where_it_was_used(page, url, tab, params, target, title):
    visit(page, url, tab, **params)
    page.locator(target).first.press("Enter")
    heading(page, title)
    stays = (
        page.locator(target).first
        if page.locator(target).count()
        else page.locator(".stage :focus")
    )
    expect(stays).to_be_focused()


def test_connect_four_names_its_cells(page, url):
    visit(page, url, "play", game="connect4", second="person", moves="4")
    expect(page.get_by_role("button", name="column 4, row 1, X")).to_be_visible()


def test_numbers_follow_the_side_that_starts(page, url):
    visit(page, url, "explore", game="english", moves="11-15 22-18")
    expect(page.locator(".line span")).to_have_text(["1.11-15", "22-18"])


def test_an_error_ends_with_its_cause(page, url):
    visit(page, url, "explore")
    enter(page, "Position", "W:Wa2")
    expect_alert(page, "light square")
    page.get_by_label("Position", exact=True).fill("W:Wa")
    expect_alert(page, "")


def test_a_double_click_plays_one_move(page, url):
    visit(page, url, "play", game="connect4", second="person")
    cell(page, "3").click()
    expect_line(page, "4")
    # The second press of a double click, which comes once the first has been answered.
    cell(page, "3").dispatch_event("click", {"detail": 2})
    cell(page, "0").click()
    expect_line(page, "4 1")


@pytest.mark.parametrize(
    "address",
    ["explore?ply=-1", "explore?ply=x", "play?time=1e99", "puzzles?mate=", "play?moves=z"],
)
def test_a_bad_link_is_explained(page, url, address):
    page.goto(f"{url}#{address}")
    heading(page, "This link leads nowhere")
    expect_alert(page, "")
    cause = page.locator("main details")
    assert cause.inner_text() == "Details"
    cause.click()
    expect(cause).to_contain_text(re.compile("is not a whole number|bad move"), use_inner_text=True)


def test_the_board_and_its_controls_fit_a_phone(page, url):
    page.set_viewport_size(PHONE)
    for game in page.request.get(url + "api/info").json()["games"]:
        for tab in ["explore", "play"]:
            visit(page, url, tab, game=game["name"])
            expect(page.locator(".stage")).to_be_in_viewport(ratio=1)
    for tab, params in [("puzzles", {"mate": 1}), ("explore", {"game": "chess", "edit": 1})]:
        visit(page, url, tab, **params)
        expect(page.locator(".stage")).to_be_in_viewport(ratio=1)
    visit(page, url, "explore", moves="c3-d4 f6-e5 d4:f6 g7:e5 a3-b4 h8-g7 b4-a5 g7-f6 b2-c3")
    heights = {round(ply.bounding_box()["height"]) for ply in page.locator(".line span").all()}
    assert max(heights) < 30


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_no_fault(page, table_url, book_url, scheme):
    page.emulate_media(color_scheme=scheme)
    screens = [
        (book_url, "explore", {"moves": "c3-d4"}),
        (table_url, "explore", {"position": "W:WKc5,Kg3:BKb8"}),
        (table_url, "explore", {"edit": 1}),
        (table_url, "overview", {}),
        *((table_url, "play", {"game": game}) for game in ["chess", "legions", "takeaway"]),
        (table_url, "puzzles", {"position": "6nb/5Ppk/6pp/8/8/8/8/K7 w - - 0 1"}),
    ]
    for url, tab, params in screens:
        visit(page, url, tab, **params)
        page.evaluate(AXE.read_text())
        faults = page.evaluate("axe.run()")["violations"]
        assert [(it["id"], it["nodes"][0]["html"]) for it in faults] == [], (tab, params)


def test_firefox_explores_and_plays(table_url, tmp_path):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    firefox = Marionette(bin=program, headless=True, port=0, gecko_log=str(tmp_path / "log"))

    def shows(selector, text):
        script = "return document.querySelector(arguments[0])?.textContent ?? ''"
        Wait(firefox, timeout=30).until(
            lambda _: text in firefox.execute_script(script, [selector])
        )

    try:
        firefox.start_session()
        firefox.navigate(table_url + "#explore?position=W:WKc5,Kg3:BKb8")
        shows("#node", "White wins in")
        firefox.find_element(By.CSS_SELECTOR, "#moves .best").click()
        shows(".stage h2", "Black to move")
        firefox.navigate(table_url + "#play?game=chess&time=50")
        shows("#rules", "Checkmate")
        for square in ["e2", "e4"]:
            firefox.find_element(By.CSS_SELECTOR, f"[data-cell={square}]").click()
        shows("#news", "Black played")
    finally:
        firefox.cleanup()
