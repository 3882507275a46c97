"""What the tests of the page do in a browser."""

import re
from urllib.parse import urlencode

from playwright.sync_api import expect

expect.set_options(timeout=30_000)
PHONE = {"width": 360, "height": 640}


def visit(page, url, tab, **params):
    page.goto("about:blank")
    page.goto(f"{url}#{tab}?{urlencode(params)}")
    expect(page.locator("h2").first).to_be_visible()


def cell(page, name):
    return page.locator(f'[data-cell="{name}"]')


def marked(page, mark):
    return [found.get_attribute("data-cell") for found in page.locator(f".cell.{mark}").all()]


def click(page, names):
    for name in names.split():
        cell(page, name).click()


def press(page, label):
    page.get_by_role("button", name=label, exact=True).click()


def enter(page, label, text):
    page.get_by_label(label, exact=True).fill(text)
    page.keyboard.press("Enter")


def choose(page, label, option):
    page.get_by_label(label, exact=True).select_option(option)


def heading(page, text):
    expect(page.get_by_role("heading", name=text)).to_be_visible()


def expect_line(page, labels):
    expect(page.locator(".line a")).to_have_text(labels.split())


def expect_alert(page, words):
    expect(page.get_by_role("alert")).to_have_text(re.compile(words) if words else "")


def break_route(page, route):
    """Has requests fail, in a way that the browser does not log."""
    page.route(f"**/api/{route}?soft", lambda it: it.fulfill(body="cut off"))
