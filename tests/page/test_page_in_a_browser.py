import csv
import re
import signal
import time
from contextlib import closing, contextmanager, nullcontext
from itertools import combinations

import cv2
import numpy as np
from playwright.sync_api import expect
from service_helpers import (
    MARKUP,
    View,
    connect,
    free_port,
    get,
    label,
    read_event,
    running,
    scene,
    wait_until,
    write_config,
)

from edge.service.config import Log
from edge.service.events import new_event
from edge.service.log.journal import Journal
from edge.service.log.store import Store
from edge.service.sources import Frame, Source
from tools.benchmarks.service.receivers import start_edge

TOKEN = "0123456789abcdef"
HOUR = 3600
STACKED = "Z" + "\u0301\u0316\u0334" * 40
PLACE_IN_LIST = "row => row.offsetTop - row.parentNode.offsetTop"
GS1 = "0109506000134352" + "17290630" + "10LOT7"


@contextmanager
def showing(page, folder, source, settings=""):
    port = free_port()
    with running(folder, f"{settings}\n[page]\nport = {port}", source):
        get(port, "/")
        page.goto(f"http://127.0.0.1:{port}/")
        yield


def boxes(page, selector):
    return page.eval_on_selector_all(
        selector, "all => all.map(each => each.getBoundingClientRect().toJSON())"
    )


def overlap(a, b):
    return (
        a["left"] < b["right"]
        and b["left"] < a["right"]
        and a["top"] < b["bottom"]
        and b["top"] < a["bottom"]
    )


def test_each_label_says_what_it_needs_on_every_screen(page, screens, tmp_path):
    placed = [
        (label("PK1-A-LONG-CAPTION", "DataMatrix", 4), 810, 0),
        (label("PK2-ANOTHER-LONG-CAPTION", "DataMatrix", 4), 650, 0),
        (label("LOT7", module=3), 20, 10),
        (label("https://example.org/off", "QR-Code", 4), 40, 300),
        (cv2.GaussianBlur(label("PK3 far out of focus", "DataMatrix", 5), None, 4.5), 330, 290),
        (label("PK4-SMALL", "DataMatrix", 1.8), 700, 350),
    ]
    settings = "formats = ['CODE-128', 'DataMatrix']\n[accept]\npatterns = ['PK.*']"
    with showing(page, tmp_path, View(scene(*placed, size=(960, 540))).source, settings):
        labels = page.locator("#labels")
        expect(labels.locator(".bad", has_text="QR-Code is switched off: add it to")).to_have_count(1)
        expect(labels.locator(".bad", has_text="blurred: focus")).to_have_count(1)
        expect(labels.locator(".refused")).to_contain_text("LOT7refused by accept.patterns")
        expect(page.locator("#totals")).to_contain_text("3 read, 1 refused, 0 missed, read rate 100%")
        expect(labels.locator(".marginal")).to_contain_text(re.compile("PK4.*move closer.*1.8 px, small"))
        expect(labels.locator(".good", has_text="large enough")).to_have_count(2)
        for _ in screens:
            page.evaluate("document.getElementById('captions').replaceChildren()")
            expect(page.locator("#captions div")).to_have_count(len(placed))
            view, *captions = boxes(page, "#view, #captions div")
            assert not any(overlap(*pair) for pair in combinations(captions, 2))
            assert all(
                view["left"] <= each["left"] and each["right"] <= view["right"] + 1 for each in captions
            )
            assert all(
                view["top"] <= each["top"] and each["bottom"] <= view["bottom"] + 1 for each in captions
            )
            assert max(each["bottom"] for each in boxes(page, "#figures div")) <= page.viewport_size["height"]


def test_a_resting_label_that_goes_out_of_focus_stops_being_green(page, tmp_path):
    sharp = scene((label("RESTING", "QR-Code", 4), 200, 120))
    view = View(sharp)
    with showing(page, tmp_path, view.source):
        expect(page.locator("#labels .good")).to_contain_text("readable, margin 3.")
        before = int(page.inner_text("#sharpness"))
        for sigma in np.arange(0.5, 5, 0.5):
            view.image = cv2.GaussianBlur(sharp, None, sigma)
            time.sleep(0.1)
        expect(page.locator("#labels .bad")).to_contain_text("blurred: focus")
        expect(page.locator("#labels .good:not(.gone)")).to_have_count(0)
        assert int(page.inner_text("#sharpness")) < before / 3
        view.image = sharp
        expect(page.locator("#labels .good:not(.gone)")).to_have_count(1)


def test_a_trigger_is_awaited_and_its_verdict_shown(page, tmp_path):
    port = free_port()
    settings = f"[trigger]\nport = {port}\n[[record.codes]]\nname = 'lot'\npattern = 'LOT.*'\nequals = 'LOT1'"
    with showing(page, tmp_path, View(scene((label("LOT2"), 150, 150))).source, settings):
        expect(page.locator("#status")).to_have_text("waiting for a trigger")
        expect(page.locator("#labels")).to_contain_text("LOT2")
        with closing(connect(port)) as plc:
            plc.sendall(b"\n")
            expect(page.locator("#verdict")).to_have_text("mismatch")
        expect(page.locator("#events li").first).to_contain_text(re.compile("mismatch: .*LOT2"))


def write_a_day(folder):
    """Reads through the day, an hour with misses, and then odd texts."""
    now, crop = time.time(), "unread-000000001-20270101T000000Z.png"
    (folder / "unread").mkdir()
    cv2.imwrite(str(folder / "unread" / crop), cv2.GaussianBlur(label("MISSED"), None, 4))
    events = [read_event("last week", now - 100 * HOUR)]
    events += [
        read_event(f"PK{number:04}", now - 20 * HOUR + number * 230, "CODE-128") for number in range(294)
    ]
    events += [new_event("d", "s", now - 5 * HOUR, None, None, reason="blurred", crop=crop)] * 3
    events += [read_event(text) for text in (MARKUP, STACKED, "  two  spaces\n\tGröße " + "x" * 300)]
    events += [read_event(GS1, format="DataMatrix")._replace(symbology_id="]d2")]
    with closing(Journal(Log(folder / "events.db"))) as journal:
        journal.append(events)


def test_history_is_filtered_plotted_and_downloaded(page, screens, tmp_path):
    write_a_day(tmp_path)
    with showing(page, tmp_path, View().source, "[tracking]\nunread_folder = 'unread'"):
        rows = page.locator("#events li")
        expect(rows).to_have_count(50)
        expect(page.locator("#totals")).to_have_text("298 read, 3 missed, read rate 99%")
        expect(rows.nth(3)).to_contain_text('=HYPERLINK("x19")\\n<b>\\x1b[2J')
        rows.first.locator("summary").click()
        expect(rows.first.locator("dl")).to_contain_text("(17) USE BY or EXPIRY290630(10) BATCH/LOTLOT7")
        for _ in screens:
            page.locator("#history").evaluate("section => section.scrollIntoView()")
            assert len({each["height"] for each in boxes(page, "#events summary")[:4]}) == 1

        page.get_by_role("button", name="Older events").click()
        expect(rows).to_have_count(100)
        page.get_by_label("Search codes").fill("week")
        expect(page.locator("#note")).to_have_text("No event matches.")
        page.get_by_label("Period").select_option("Whole log")
        expect(rows).to_have_text([re.compile("last week")])
        page.get_by_label("Search codes").fill("")
        page.get_by_label("Misses", exact=True).check()
        expect(rows).to_have_text([re.compile("no read: blurred")] * 3)
        rows.first.locator("summary").click()
        expect(rows.first.locator(".whole")).to_contain_text("focus")
        wait_until(lambda: rows.first.locator("summary img").evaluate("picture => picture.naturalWidth"))
        with page.expect_download() as download:
            page.get_by_text("CSV").click()
        with download.value.path().open(encoding="utf-8-sig", newline="") as file:
            assert [(row["kind"], row["reason"]) for row in csv.DictReader(file)] == [
                ("no-read", "blurred")
            ] * 3

        page.get_by_label("Misses", exact=True).uncheck()
        page.locator("#plot button").first.click()
        expect(page.locator("#totals")).to_have_text("1 read, 0 missed, read rate 100%")
        expect(rows).to_have_count(1)


def test_an_open_row_keeps_still_and_is_copied_exactly_while_events_come(page, tmp_path):
    write_a_day(tmp_path)
    view = View()
    page.context.grant_permissions(["clipboard-read"])
    with showing(page, tmp_path, view.source):
        row = page.locator("#events li", has_text="spaces")
        row.locator("summary").click()
        assert row.locator("pre").inner_text() == "  two  spaces\n\\tGröße " + "x" * 300
        place = row.evaluate(PLACE_IN_LIST)
        view.image = scene((label("NEWER"), 50, 50))
        expect(page.locator("#totals")).to_contain_text("299 read")
        row.get_by_text("Copy").click()
        assert page.evaluate("navigator.clipboard.readText()") == "  two  spaces\n\tGröße " + "x" * 300
        assert abs(row.evaluate(PLACE_IN_LIST) - place) <= 1, "offsets are rounded; a new row would add 40"
        row.locator("summary").click()
        expect(page.locator("#events li").first).to_contain_text("NEWER")


def test_a_camera_that_is_down_clears_the_figures_and_shows_in_the_history(page, tmp_path):
    view, is_plugged = View(scene((label("SEEN"), 50, 50))), True

    def frames():
        while is_plugged:
            time.sleep(0.03)
            yield Frame(view.image, time.monotonic())
        raise OSError("unplugged")

    with showing(page, tmp_path, Source("usb", lambda: nullcontext(frames()), is_device=True, is_live=True)):
        expect(page.locator("#module")).to_have_text("2.5")
        is_plugged = False
        expect(page.locator("#status")).to_have_text("not reading")
        expect(page.locator("#figures dd:not(.hint)")).to_have_text(["–"] * 4)
        expect(page.locator("#outages li")).to_contain_text("to now: unplugged")
        is_plugged = True
        expect(page.locator("#outages li")).not_to_contain_text("now")
        expect(page.locator("#plot .outage")).to_have_count(1)


def test_a_full_log_is_not_called_not_reading(page, tmp_path, monkeypatch):
    def fail(*_):
        raise OSError("the disk is full")

    with showing(page, tmp_path, View(scene((label("SEEN"), 50, 50))).source):
        expect(page.locator("#status")).to_have_text("reading")
        monkeypatch.setattr(Store, "write", fail)
        monkeypatch.setattr(Store, "lags_behind", lambda *_: True)
        expect(page.locator("#status")).to_have_text("reading, but not storing")
        expect(page.locator("#view")).not_to_have_class("stale")
        expect(page.locator("#labels .good")).to_have_count(1)


def test_a_wrong_token_a_changed_one_and_a_frozen_daemon_are_told_apart(page, tmp_path):
    port = free_port()

    @contextmanager
    def daemon(token):
        config = write_config(tmp_path, f"source = 'demo:1000'\n[page]\nport = {port}\ntoken = '{token}'")
        with start_edge("run", "-q", "-c", config) as process:
            try:
                get(port, "/")
                yield process
            finally:
                process.kill()

    with daemon(TOKEN) as process:
        status, body = get(port, "/", Accept="text/html", Authorization="Bearer wrong")
        assert status == 401 and "as the <b>password</b>" in body and "viewport" in body
        page.goto(f"http://me:{TOKEN}@127.0.0.1:{port}/")
        expect(page.locator("#exposure")).to_contain_text("µs")
        expect(page.locator("#events li").first).to_be_visible()
        process.send_signal(signal.SIGSTOP)
        expect(page.locator("#status")).to_have_text("no answer", timeout=8000)  # Before its request fails.
        expect(page.locator("#figures dd:not(.hint)")).to_have_text(["–"] * 4)
        process.send_signal(signal.SIGCONT)
        expect(page.locator("#status")).to_have_text("reading")
    with daemon(TOKEN[::-1]):
        expect(page.locator("#problems")).to_contain_text("The token has changed")
