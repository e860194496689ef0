"""The site in real Chromium. Any console error, dialog or request to another origin fails the test."""

import os
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import expect, sync_playwright

from examples import example_vault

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
    page.on("console", lambda message: message.type in ("error", "warning") and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error.message))
    page.on("dialog", lambda dialog: faults.append(dialog.message) or dialog.dismiss())
    yield page
    context.close()
    assert faults == []


@pytest.fixture
def example(team, build):
    example_vault.replay(team.path)
    return build().folder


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
    expect(page.locator("body")).to_have_css("background-color", "rgb(17, 23, 27)")
    page.get_by_label("Switch between light and dark").click()
    page.get_by_label("Menu").click()
    page.get_by_role("link", name="Gotchas").click()
    expect(page.locator("h1")).to_have_text("Gotchas")
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")


def test_the_preview_reloads_when_a_file_changes(page, write, serve):
    file = write("note.md", "---\nid: note\n---\nDeploy on Tuesdays")
    page.goto(serve().url + "m/note.html")
    file.write_text("---\nid: note\n---\nDeploy on Fridays")
    expect(page.locator("h1")).to_have_text("Deploy on Fridays", timeout=30_000)


def test_the_site_that_zensical_builds_works_too(page, project, example, tmp_path):
    project.site.export(tmp_path / "export")
    subprocess.run([sys.executable, "-m", "zensical", "build"], cwd=tmp_path / "export", check=True, timeout=120)
    page.goto((tmp_path / "export" / "site" / "index.html").as_uri())
    page.get_by_role("link", name="Gotchas").click()
    page.get_by_role("button", name="Search").click()
    assert search(page, "红冲") == ["已开票的订单退款前必须先红冲"]
