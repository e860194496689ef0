import re
from datetime import date
from pathlib import Path
from urllib.parse import unquote

import pytest

from examples import example_vault
from memvault.site import pages
from memvault.system.git import Git


def titles(page):
    return re.findall(r'class="mv-title" href="[^"]*">(.*?)</a>', page)


def section(page, heading):
    return re.split(f"<h2[^>]*>{heading}", page)[1].partition("<h2")[0]


@pytest.fixture
def example(checkout, team, build):
    example_vault.write_project(checkout)
    example_vault.replay(team.path)
    return build(code_url="https://github.com/shop/billing")


def test_the_example_site(example):
    home = example.page("index.html")
    assert titles(section(home, "Start here"))[0] == "Billing turns usage into invoices and collects payment"
    assert titles(section(home, "Open to-dos")) == [
        "Shut down the old Redis cluster",
        "自动核对支付宝每日账单",
        "Send Belgian invoices through Peppol",
    ]
    assert "37 changes in the last 26 weeks" in home

    log = example.page("decisions.html")
    assert "Run background work from cron" not in titles(log)
    assert re.search("Postgres outbox.*Replaces <a[^>]*>Move background.*Earlier: <a[^>]*>Run background", log)

    attention = example.page("attention.html")
    assert titles(section(attention, "Stale")) == ["A failed payment is retried four times in a week"]
    assert titles(section(attention, "Overdue")) == ["Shut down the old Redis cluster"]
    assert len(titles(section(attention, "Disputed"))) == 2

    money = example.memory("m1kr2rg8r5")
    assert "https://github.com/shop/billing/blob/HEAD/billing/money.py#L3-L9" in money and "mv-fresh" in money
    assert "https://github.com/shop/memory/edit/main/memories/decision/store-money-as-integer" in money
    assert "The ledger is append-only" in titles(section(money, "Linked from"))
    assert "<ins>Format an amount only at the edge" in money
    assert "Webhooks arrive twice and out of order" in example.memory("mlgk8ia2pw")
    assert "<b>Completed</b> by On-call" in example.memory("mlgk8ia2pw")
    assert len(titles(example.page("timeline.html"))) == 37

    for page in example.folder.rglob("*.html"):
        for link in re.findall(r'(?:href|src)="(?!https:)([^"#]+)', page.read_text(encoding="utf-8")):
            assert ((example.folder / link[1:]) if link[0] == "/" else page.parent / unquote(link)).is_file(), page


def test_the_replay_ends_with_the_example_files(team):
    example_vault.replay(team.path, date(2026, 12, 22))
    source = Path(example_vault.EXAMPLES, "vault")
    files = [file.relative_to(source) for file in source.rglob("*.md")]
    assert files and all((team.path / file).read_text("utf-8") == (source / file).read_text("utf-8") for file in files)
    assert team.git.run("status", "--porcelain") == ""


def test_an_empty_vault_says_how_to_begin(build):
    site = build()
    assert "memvault add" in site.page("index.html") and "--type gotcha" in site.page("gotchas.html")
    assert "Nothing needs attention" in site.page("attention.html")


def test_lists_by_tag_author_and_file_are_split_into_pages(write, build, monkeypatch):
    monkeypatch.setattr(pages, "PAGE_SIZE", 2)
    for day in (1, 2, 3):
        write(f"{day}.md", f"---\ntags: 计费\nauthor: ops\npaths: src/**\ncreated: 2020-01-0{day}\n---\nNote {day}")
    site = build()
    for index in ("tags.html", "authors.html", "files.html"):
        first = re.search(r'mv-groups"><a [^>]*href="([^"]+)', site.page(index))[1]
        second = re.search(r'href="\.\./([^"]+)" rel="next"', site.page(first))[1]
        assert (titles(site.page(first)), titles(site.page(second))) == (["Note 3", "Note 2"], ["Note 1"])


def test_a_page_and_its_history_follow_the_id(write, build):
    write("a.md", "---\nid: rule\n---\nRetry 3 times").unlink()
    write("decision/b.md", "---\nid: rule\n---\nRetry 5 times", author="Platform <p@example.com>")
    page = build().memory("rule")
    assert "<b>Edited</b> by Platform" in page and "<b>Added</b> by Tester" in page
    assert "<del>3</del> <ins>5</ins>" in page and "type: fact → decision" in page


def test_links_find_titles_file_names_and_aliases(write, build):
    write("Money Rules.md", "---\nid: money\ntitle: Use cents\naliases: [金额]\n---\nAlways.")
    write("sub/b.md", "---\nid: b\n---\n# B\n[[use  CENTS]] [[money rules]] [[金额]] [x](../Money%20Rules.md) [[none]]")
    site = build()
    assert site.memory("b").partition("mv-body")[2].partition("</div>")[0].count('href="../m/money.html"') == 4
    assert titles(section(site.memory("money"), "Linked from")) == ["B"]


def test_chains_written_by_hand_reach_the_latest_word(write, build):
    for name, older in (("a", ""), ("b", "a"), ("c", "b, c, missing")):
        write(
            f"{name}.md", f"---\nid: {name}\ntype: decision\ncreated: 2020-01-01\nsupersedes: {older}\n---\nRule {name}"
        )
    site = build()
    assert re.search('latest word is <a href="../m/c.html">', site.memory("a"))
    assert titles(site.page("decisions.html")) == ["Rule c"]
    assert re.search("Replaces <a[^>]*>Rule b.*Earlier: <a[^>]*>Rule a", site.page("decisions.html"))


def test_a_long_chain_shows_its_nearby_steps_and_its_end(team, build):
    for step in range(40):
        older = ", ".join(f"s{number}" for number in range(step))
        (team.path / "memories" / f"{step}.md").write_text(f"---\nid: s{step}\nsupersedes: {older}\n---\nStep {step}")
    page = build().memory("s20")
    assert 'latest word is <a href="../m/s39.html">' in page
    assert re.findall(r"Step (\d+)", section(page, "What replaced what")) == [str(step) for step in range(30, 9, -1)]


def test_a_list_doesnt_repeat_a_title_that_came_from_the_text(project, build):
    project.add("Prices are cents. The provider needs it.")
    project.add("Workers " + "claim the jobs and " * 4 + "finish them")
    project.add("Use pnpm")
    excerpts = re.findall("<p>(.*?)</p>", build().page("facts.html").partition("mv-lead")[2])
    assert sorted(excerpts) == ["The provider needs it.", "…and finish them"]


def test_files_as_people_save_them_give_the_same_page(team, build):
    text = "---\nid: note\ntitle: Use cents\ncreated: 2020-01-01\n---\nOne\n\n```\ncode\n```\n"
    (team.path / "memories" / "note.md").write_text(text)
    clean = build().memory("note")
    (team.path / "memories" / "note.md").write_bytes(("\ufeff" + text.replace("\n", "\r\n")).encode())
    (team.path / "memories" / "broken.md").write_bytes(text.encode("utf-16"))
    site = build()
    assert site.memory("note") == clean
    assert "broken.md is skipped" in site.report.problems[0]


def test_history_is_read_in_one_pass(write, build, monkeypatch):
    for number in range(5):
        write(f"{number}.md", f"Note {number}")
    calls, call = [], Git.call
    monkeypatch.setattr(Git, "call", lambda git, *words, **options: calls.append(words) or call(git, *words, **options))
    build()
    assert sum("rev-list" in words for words in calls) == 1
    assert sum("cat-file" in words for words in calls) == 1


def test_a_title_cut_from_the_body_shows_no_markdown(project, build):
    project.add("Store cents", title="Money")
    memory = project.add("**Never** use floats, as [[Money]] says. It rounds.")
    assert "<h1>Never use floats, as Money says</h1>" in build().memory(memory)


def test_a_capture_isnt_shown_as_typed_by_its_owner(project, capture, build):
    (memory,) = capture("invoices go out on the first of the month.")
    project.team.share(memory.id)
    site = build()
    assert "<b>Captured</b> by claude-code for Tester" in site.memory(memory)
    assert site.holding("talk-1") == []


def test_commands_errors_and_the_stop_are_shown(project, build):
    memory = project.add("Run the linter first", commands=["git push"], errors=["E501 <long>"], stop=True)
    page = build().memory(memory)
    assert "<code>git push</code>" in page and "<code>E501 &lt;long&gt;</code>" in page and "stopped once" in page


def test_an_overdue_and_stale_todo_is_under_both_headings(project, checkout, build):
    project.add("Reword the README", type="todo", due="2020-01-01", cites=["README.md:1"])
    (checkout / "README.md").write_text("Something else entirely")
    page = build().page("attention.html")
    assert titles(section(page, "Overdue")) == titles(section(page, "Stale")) == ["Reword the README"]


def test_a_detached_checkout_links_to_the_branch_that_it_is_on(write, team, build):
    write("note.md", "---\nid: note\n---\nText")
    team.git.run("checkout", "--quiet", "--detach")
    assert "/memory/blob/HEAD/memories/note.md" in build().memory("note")
    team.git.run("update-ref", "refs/remotes/origin/trunk", "HEAD")
    assert "/memory/edit/trunk/memories/note.md" in build().memory("note")


def test_related_memories_share_rare_terms_in_either_language(write, build):
    texts = {
        "a": "the webhook signature covers the raw body",
        "b": "check webhook signatures before the parsing",
        "c": "the invoices are numbered",
        "d": "退款之前先红冲发票",
        "e": "红冲发票需要审批",
    }
    for id, text in texts.items():
        write(f"{id}.md", f"---\nid: {id}\n---\n{text}")
    site = build()
    assert [titles(site.memory(id)) for id in "acd"] == [[texts["b"]], [], [texts["e"]]]
