"""The site in real Chromium. Any console error, dialog or request to another origin fails the test."""

import json
import os
import shutil
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from examples import example_vault
from memvault.index.filter import EVERYTHING

# A transparent picture of one pixel.
PIXEL = bytes.fromhex("47494638396101000100800000000000ffffff21f90401000000002c00000000010001000002024401003b")

HOSTILE = """---
id: hostile
title: <img src=x onerror="window.ran=1"> List<String> </title><script>window.ran=1</script>
author: <script>window.ran=1</script>
tags: ['"><script>window.ran=1</script>']
cites: ['"><img src=x onerror=window.ran=1>']
pinned: true
template: missing.html
---
<script>window.ran = 1</script>

Map<K, V> <img src=x onerror="window.ran=1"> [click](javascript:window.ran=1)

![remote](https://example.invalid/pixel.png) <iframe src="https://example.invalid/"></iframe>

```html
<b>as written</b>
```
"""


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=program, args=["--no-sandbox", "--disable-background-networking"]
        )


@pytest.fixture
def page(browser):
    faults = []

    def screen(route):
        if route.request.url.startswith(("file:", "http://127.0.0.1:")):
            route.continue_()
        else:
            faults.append(route.request.url)
            route.abort()

    context = browser.new_context()
    context.route("**/*", screen)
    page = context.new_page()
    page.refusals_expected = False

    def note(message):
        is_expected = page.refusals_expected and "Failed to load resource" in message.text
        if message.type in ("error", "warning") and not is_expected:
            faults.append(message.text)

    page.on("console", note)
    page.on("pageerror", lambda error: faults.append(error.message))
    page.on("dialog", lambda dialog: faults.append(dialog.message) or dialog.dismiss())
    yield page
    context.close()
    assert faults == []


@pytest.fixture
def example(team, build):
    example_vault.replay(team.path)
    return build().folder


@pytest.fixture
def host():
    """A static host on a loopback port which, like GitHub Pages, answers a missing address with the site's 404.html."""
    servers = []

    class Handler(SimpleHTTPRequestHandler):
        error_content_type = "text/html"

        def send_error(self, *arguments):
            if self.path.startswith("/site/"):
                self.error_message_format = Path(self.directory, "site/404.html").read_text("utf-8").replace("%", "%%")
            else:
                self.error_content_type = "application/octet-stream"
            super().send_error(*arguments)

    def host(folder):
        servers.append(ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)))
        threading.Thread(target=servers[-1].serve_forever, args=[0.02], daemon=True).start()
        return f"http://127.0.0.1:{servers[-1].server_address[1]}/"

    yield host
    for server in servers:
        server.shutdown()
        server.server_close()


def search(page, query):
    """The titles found, once the results are those of this query."""
    page.get_by_role("searchbox").fill("")
    expect(page.locator(".mv-summary")).to_contain_text("Words, file paths")
    page.get_by_role("searchbox").fill(query)
    expect(page.locator(".mv-summary")).not_to_contain_text("Words, file paths")
    return page.locator(".mv-result b").all_inner_texts()


def test_browse_and_follow_a_chain(page, example):
    page.goto((example / "index.html").as_uri())
    page.get_by_role("link", name="Decision log").click()
    page.get_by_role("link", name="Run background work from cron").click()
    expect(page.locator(".mv-notice")).to_contain_text("no longer holds")
    for title in ("Move background work to Celery and Redis", "Queue background work in a Postgres outbox"):
        page.locator("#chain").get_by_role("link", name=title).click()
        expect(page.locator("h1")).to_have_text(title)
    expect(page.locator(".mv-diff ins").first).to_have_text("8")
    page.locator(".mv-facts").get_by_role("link", name="reliability").click()
    expect(page.locator(".mv-lead")).to_have_text("4 memories")


def test_search_in_english_and_chinese(page, example):
    page.goto((example / "m" / "m1kr2rg8r5.html").as_uri())
    page.keyboard.press("/")
    best = {
        "how do we verify signatures?": "Verify webhook signatures against the raw body",
        "idempot": "Every charge carries an idempotency key",
        "retrying failures": "A failed payment is retried four times in a week",
        "background work": "Queue background work in a Postgres outbox",
        "billing/money.py": "Store money as integer minor units",
        "xact_lock": "Advisory locks don't work through PgBouncer",
        "ＰＥＰＰＯＬ": "Send Belgian invoices through Peppol",
        "mq3st1yes6": "Invoice numbers have no gaps",
        "红冲": "已开票的订单退款前必须先红冲",
        "微信的金额是什么单位": "微信支付的金额单位是分，支付宝是元",
        "幂等": "Every charge carries an idempotency key",
        "支付宝reconciliation": "自动核对支付宝每日账单",
    }
    assert {query: search(page, query)[0] for query in best} == best
    assert search(page, "zebra") == search(page, "长颈鹿") == search(page, "(*[\\") == []
    search(page, "红冲")
    expect(page.locator(".mv-result mark").first).to_have_text("红冲")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("已开票的订单退款前必须先红冲")


def test_nothing_in_a_memory_runs_even_without_the_content_security_policy(page, write, build):
    write("hostile.md", HOSTILE.replace("Map<K, V>", "Map"))
    write("hostile.md", HOSTILE)
    folder = build(full_diffs=True).folder
    for file in folder.rglob("*.html"):
        text = file.read_text(encoding="utf-8")
        if "window.ran" in text:
            file.write_text(text.replace("Content-Security-Policy", "unused"), encoding="utf-8")
            page.goto(file.as_uri() + "?q=script")
            expect(page.locator(".mv-result b")).to_contain_text("List<String>")
            assert page.evaluate("window.ran") is None
            assert page.locator("#content :is(script, iframe, img, a[href^=javascript])").count() == 0
    page.goto((folder / "m" / "hostile.html").as_uri())
    expect(page.locator("h1")).to_contain_text("List<String>")
    expect(page.locator(".mv-body")).to_contain_text("Map<K, V>")
    expect(page.locator(".mv-body pre code")).to_have_text("<b>as written</b>")


def test_a_phone_in_the_dark(page, example, write, build):
    write("wide.md", f"---\nid: wide\ntags: {'t' * 90}\n---\n{'w' * 200}\n\n```\n{'c' * 200}\n```")
    build()
    page.set_viewport_size({"width": 360, "height": 740})
    page.emulate_media(color_scheme="dark")
    for name in ("index", "decisions", "timeline", "attention", "tags", "m/mlr5k6gkt1", "m/wide"):
        page.goto((example / f"{name}.html").as_uri())
        assert page.evaluate("document.querySelector('#content').scrollWidth") <= 360, name
    page.goto((example / "index.html").as_uri())
    expect(page.get_by_role("link", name="1 overdue")).to_be_in_viewport()
    expect(page.locator("body")).to_have_css("background-color", "rgb(17, 23, 27)")
    page.get_by_label("Switch between light and dark").click()
    page.get_by_label("Menu").click()
    page.get_by_role("link", name="Gotchas").click()
    expect(page.locator("h1")).to_have_text("Gotchas")
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")


def test_search_forgives_typos_and_agrees_with_the_command(page, project, write, build):
    retried = project.add("A failed webhook is retried four times")
    project.add("Retrieval of invoices is cached")
    project.add(f"Alerts about {retried.id} go to {retried.id} owners")
    project.add("The customer paid by cheque")
    old = project.add("Queue jobs in Redis: the queue is a Redis queue", type="decision")
    project.add("Put background work in a Postgres table that acts as the queue", supersedes=[old.id])
    project.add("Shut down the cluster", type="todo", due="2020-01-01")
    page.goto((build().folder / "index.html").as_uri())
    page.keyboard.press("/")
    for query in ("webhok", "wehbook", "retrying", "retry", retried.id, retried.id[:7], "pay", "caching"):
        assert search(page, query)[0] == project.search(query)[0].memory.title, query
    assert search(page, "retry") == [retried.title]
    assert search(page, "queue")[1] == old.title
    expect(page.locator(".mv-result").nth(1)).to_contain_text("Replaced by Put background work")
    search(page, "cluster")
    expect(page.locator(".mv-result .mv-badge")).to_have_text("overdue")


def test_a_large_vault(page, team, build):
    for number in range(130):
        header = f"id: n{number}\ntags: [topic{number}]"
        (team.path / "memories" / f"{number}.md").write_text(f"---\n{header}\n---\nInvoice rule {number}")
        if number in (9, 129):
            team.git.run("add", "--all")
            day = "2020-03-05" if number == 9 else "2021-07-05"
            team.git.run(*team.commit_options, "commit", "--quiet", "--message=Add", f"--date={day}T12:00:00Z")
    page.goto((build().folder / "timeline.html").as_uri())
    page.get_by_label("Jump to a month").select_option(label="Mar 2020")
    expect(page.locator(":target time")).to_have_text("5 Mar 2020")
    expect(page.locator(":target time")).to_be_in_viewport()

    page.get_by_role("link", name="Tags").click()
    page.get_by_label("Filter tags").fill("Topic99")
    expect(page.locator(".mv-groups a:visible")).to_have_text(["topic991"])

    held = []
    page.route("**/search-index.js", lambda route, _: held.append(route))
    page.get_by_role("button", name="Search").click()
    expect(page.locator(".mv-summary")).to_contain_text("Loading")
    page.keyboard.type("invoice")
    held[0].continue_()
    for count in (30, 60, 90, 120):
        expect(page.locator(".mv-result")).to_have_count(count)
        page.locator(".mv-result").last.focus()
    expect(page.locator(".mv-result")).to_have_count(130)
    page.keyboard.press("ArrowUp")
    page.keyboard.type(" 77")
    expect(page.locator(".mv-result b").first).to_have_text("Invoice rule 77")


def test_the_inbox(page, project, capture, serve):
    shared, kept, dropped, edited = capture(
        "invoices go out on the first of the month.",
        "the staging database is reset every night.",
        "exports are written as <b>CSV</b> files.",
        "Walrus Ltd pays by cheque.",
    )
    page.goto(serve().url)
    page.get_by_role("link", name="4 to review").click()

    def card(memory):
        return page.locator(".mv-card", has=page.locator(f'[href="m/{memory.id}.html"]'))

    for text in (
        "Agent claude-code",
        "Conversation talk-1",
        "Branch payments",
        "User: Remember that exports are written as <b>",
    ):
        expect(card(dropped)).to_contain_text(text)
    card(dropped).get_by_text("The exchange").click()
    expect(card(dropped).get_by_text("Noted.").first).to_be_visible()
    for memory, button, told in (
        (shared, "Share", "Shared"),
        (kept, "Keep private", "Kept"),
        (dropped, "Drop", "Dropped"),
    ):
        card(memory).get_by_role("button", name=button).click()
        expect(card(memory).get_by_role("status")).to_contain_text(told)
    expect(page.locator(".mv-i-inbox small")).to_have_text("1")
    card(edited).get_by_role("button", name="Edit").click()
    card(edited).get_by_label("Text").fill("")
    page.keyboard.type("One customer pays by cheque/BACS.")
    card(edited).get_by_role("button", name="Save").click()
    expect(page.locator(".mv-card .mv-title")).to_have_text(["One customer pays by cheque/BACS"], timeout=30_000)
    scopes = {memory.id: memory.scope for memory in project.memories() if memory.type != "summary"}
    assert scopes == {shared.id: "team", kept.id: "private", edited.id: "private"}
    assert [memory.id for memory in project.team.unreviewed()] == [edited.id]
    project.history.revert(dropped.id)
    assert project.get(dropped.id).body == dropped.body


def test_another_page_cant_press_a_button_even_with_the_secret(page, project, serve, host, tmp_path):
    memory = project.add("Invoices go out monthly", by_agent=True)
    url = serve().url
    page.goto(url + "inbox.html")
    form = {"action": "share", "shown": page.locator("[name=shown]").input_value()}
    (tmp_path / "other.html").write_text("<title>Another site</title><link rel=icon href=data:,>")
    other = page.context.new_page()
    other.goto(host(tmp_path) + "other.html")
    attempts = """([url, body]) => Promise.allSettled(["cors", "no-cors"].map((mode) =>
        fetch(url, {method: "POST", mode, headers: {"Content-Type": "application/json"}, body})))"""
    other.evaluate(attempts, [url + "act", json.dumps(form)])
    assert project.get(memory.id).scope == "private"


def test_what_needs_attention_is_settled_where_it_is_shown(page, mates, serve):
    ann, bo = mates
    forgotten = ann.project.add("Exports are weekly.", title="Exports")
    ann.sync(), bo.sync()
    ann.project.update(ann.memory.id, body="Refunds round up.")
    ann.project.forget(forgotten.id)
    bo.project.update(ann.memory.id, body="Refunds round to even.")
    bo.project.update(forgotten.id, body="Exports are daily.")
    ann.sync(), bo.sync()
    late, later = (
        bo.project.add(text, type="todo", due="2020-01-01") for text in ("Shut down Redis", "Renew the lease")
    )
    stale = bo.project.add("The README names the shop", cites=["README.md:1"])
    (bo.checkout / "README.md").write_text("Something else entirely")
    url = serve(bo.person.home, bo.checkout).url
    page.goto(url + "attention.html")

    def press(text, button):
        row = page.locator(".mv-row", has_text=text)
        row.get_by_role("button", name=button).click()
        expect(row).to_have_count(0, timeout=30_000)

    press("to even", "Keep this side")
    press("wanted this memory gone", "Forget it")
    press("Shut down Redis", "Done")
    page.get_by_label("New due date").fill("2099-01-02")
    press("Renew the lease", "Move the date")
    page.goto(f"{url}m/{stale.id}.html")
    page.get_by_role("button", name="Still true").click()
    expect(page.locator(".mv-cite .mv-badge")).to_have_text("fresh", timeout=30_000)
    now = {memory.id: memory for memory in bo.project.memories(EVERYTHING)}
    assert now.keys() == {ann.memory.id, late.id, later.id, stale.id} and bo.team.conflicts() == []
    assert (now[ann.memory.id].body, now[late.id].status, now[later.id].due) == (
        "Refunds round to even.",
        "done",
        "2099-01-02",
    )


def test_the_preview_follows_files_code_and_pictures(page, project, checkout, serve):
    old = project.add("Deploy on Mondays")
    keys = {"title": "Deploys", "scope": "private", "cites": ["README.md:1"], "supersedes": [old.id]}
    memory = project.add("Deploy on Tuesdays ![Flow](flow.gif)", **keys)
    file, slow = Path(memory.file), {"timeout": 30_000}
    page.emulate_media(color_scheme="dark")
    preview = serve()
    page.goto(preview.entrance().as_uri())
    page.wait_for_url(preview.url)
    page.goto(f"{preview.url}m/{old.id}.html")
    expect(page.locator("#chain .mv-step").first).to_contain_text("private")
    page.locator("#chain a").click()
    (checkout / "README.md").write_text("Something else entirely")
    expect(page.locator(".mv-notice")).to_contain_text("code that this rests on has changed", **slow)
    file.with_name("flow.gif").write_bytes(PIXEL)
    expect(page.get_by_alt_text("Flow")).to_have_css("background-color", "rgb(255, 255, 255)", **slow)
    file.write_text(file.read_text().replace("\n---\n", "\n"))
    expect(page.locator(".mv-notice")).to_contain_text("front matter is never closed", **slow)


def test_imported_decision_records(page, project, checkout, build):
    folder = checkout / "docs" / "adr"
    folder.mkdir(parents=True)
    (folder / "flow.gif").write_bytes(PIXEL)
    links = "![Flow](flow.gif?raw=true) [The queue](0002-rule.md#decision), [the README](../../README.md)"
    for number, status in ((2, "Accepted"), (9, "Accepted"), (10, "Proposed")):
        (folder / f"{number:04}-rule.md").write_text(
            f"# {number}. Rule\n\nDate: 2020-01-{20 - number}\n\n## Status\n\n{status}\n\n## Context\n\n"
            f"{links if number == 10 else 'Load grew.'}\n\n## Decision\n\nWe run {number} workers.\n"
        )
    project.exchange.import_(folder, scope="team")
    page.goto((build(code_url="https://github.com/shop/app/tree/main").folder / "decisions.html").as_uri())
    expect(page.locator(".mv-row p")).to_have_text([f"We run {number} workers." for number in (10, 9, 2)])
    page.locator(".mv-title").first.click()
    expect(page.locator(".mv-facts .mv-badge")).to_have_text("proposed")
    expect(page.get_by_alt_text("Flow")).to_have_js_property("naturalWidth", 1)
    readme = "https://github.com/shop/app/blob/main/README.md"
    expect(page.get_by_role("link", name="the README")).to_have_attribute("href", readme)
    page.get_by_role("link", name="The queue").click()
    expect(page.locator(":target + p")).to_have_text("We run 2 workers.")


def test_text_is_as_written_and_runs_in_its_own_direction(page, write, build):
    typed = r"Write &lt; and \(x\), run sed 's/\//-/' and see https://h/_a_/x?q[]=中文"
    write("note.md", f"---\nid: note\ntitle: Redis שומר את הנתונים\n---\nنخزن الجلسات في Redis لمدة يوم\n\n{typed}")
    page.goto((build().folder / "m" / "note.html").as_uri())
    expect(page.locator(".mv-body p").last).to_have_text(typed)
    directions = "elements => elements.map((element) => getComputedStyle(element).direction)"
    assert page.locator("h1, .mv-body p").evaluate_all(directions) == ["rtl", "rtl", "ltr"]
    page.get_by_role("link", name="Facts").click()
    expect(page.locator(".mv-title span")).to_have_css("direction", "rtl")


@pytest.mark.parametrize("knows_its_address", [True, False])
def test_a_missing_page_under_a_sub_path_is_styled_and_stays_in_the_site(page, project, build, host, knows_its_address):
    project.add("Deploy on Tuesdays")
    url = host(build().folder.parent) + "site/"
    build(base_url=url * knows_its_address)
    page.refusals_expected = True
    page.goto(url + "m/deep/missing.html")
    expect(page.locator(".mv-nav a").first).to_have_css("display", "flex")
    page.get_by_role("button", name="Search").click()
    assert search(page, "tuesdays") == ["Deploy on Tuesdays"]
    page.keyboard.press("Escape")
    page.get_by_role("link", name="start from the briefing").click()
    expect(page).to_have_url(url + "index.html")


def test_the_site_that_zensical_builds_works_too(page, project, example, tmp_path):
    project.site.export(tmp_path / "export")
    subprocess.run([sys.executable, "-m", "zensical", "build"], cwd=tmp_path / "export", check=True, timeout=120)
    page.goto((tmp_path / "export" / "site" / "index.html").as_uri())
    page.get_by_role("link", name="Gotchas").click()
    page.get_by_role("button", name="Search").click()
    assert search(page, "红冲") == ["已开票的订单退款前必须先红冲"]
