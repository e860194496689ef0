import random
import re
from pathlib import Path
from urllib.parse import unquote

import pytest

from memvault.errors import SecretError
from memvault.site.diffs import GAP, diff_html, surviving
from tests.support.fake_secrets import fake_token


def test_private_memories_leave_no_trace_even_when_they_replace_or_hide_the_teams(project, build):
    kept = project.add("Deploys go out on Tuesdays", type="decision")
    hidden = project.add("The cache lasts an hour")
    before = build().files()

    project.add("Deploys go out when zebras say", scope="private", supersedes=[kept.id], tags=["zebra"])
    project.add("I like giraffes", scope="global")
    twin = project.store.paths["private"] / "memories" / "twin.md"
    twin.write_text(f"---\nid: {hidden.id}\ndisputes: [{kept.id}]\n---\nMy own view\n")
    site = build()

    assert site.files() == before
    assert (site.report.memories, site.report.private_left_out) == (2, 3)


def test_a_forgotten_memory_and_what_it_replaced_are_gone(project, team, build, cli):
    old = project.add("Walrus Ltd pays by cheque", tags=["walrus"])
    new = project.add("Walrus Ltd is bankrupt", supersedes=[old.id])
    project.add(f"Customers pay monthly, but see [[{new.id}]]")
    assert build().holding("walrus")

    cli("forget", new.id)
    site = build()
    assert site.holding("walrus") == []
    assert site.report.archived_left_out == 1


def test_what_an_archived_memory_replaced_is_left_out(write, build):
    write("old.md", "---\nid: old\n---\nWalrus Ltd pays late")
    write("new.md", "---\nstatus: archived\nsupersedes: [old]\n---\nWalrus Ltd pays late")
    assert build().holding("walrus") == []


def test_a_new_file_doesnt_inherit_the_history_of_a_forgotten_namesake(write, build):
    write("note.md", "---\nid: note\n---\nWalrus Ltd pays late").unlink()
    write("other.md", "Something else")
    write("note.md", "---\nid: note\n---\nInvoices go out monthly")
    site = build(full_diffs=True)
    assert site.holding("walrus") == []
    assert site.memory("note").count("<b>Added</b>") == 1


def test_edited_out_words_dont_return_through_diffs_subjects_file_names_or_search(project, team, build):
    memory = project.add("Walrus Ltd gets 30 days to pay", tags=["walrus"])
    project.update(memory.id, body="Walrus Ltd gets 45 days to pay. 联系人是张海象。")
    project.update(memory.id, body="One customer gets 60 days to pay. 联系人是财务。", tags=["terms"])
    site = build()

    assert site.holding("walrus") == site.holding("海象") == []
    page = site.memory(memory)
    assert "<del>45</del> <ins>60</ins>" in page and "<ins>One customer</ins>" in page and "tags changed" in page
    assert re.search(r'/commit/\w+">in the repository', page)
    assert 'href="https://github.com/shop/memory/blob/main/memories/fact" rel="edit"' in page
    assert "<del>Walrus Ltd</del>" in build(full_diffs=True).memory(memory)


@pytest.mark.parametrize(
    ("first", "then", "gone"),
    [
        ("Meta invoices need a PO in their metadata", "Invoices need a PO in their metadata", "meta-"),
        ("海象公司的发票要写订单号", "发票要写订单号", "海象"),
    ],
)
def test_a_removed_name_leaves_the_edit_link_though_another_word_holds_it(project, team, build, first, then, gone):
    memory = project.add(first)
    project.update(memory.id, body=then)
    site = build()
    assert gone not in unquote(site.memory(memory)) and site.report.leftovers == []


def test_a_generated_title_follows_an_edit_by_hand(project, team, build):
    file = Path(project.add("Walrus invoices need the PO number. Ask first.").file)
    header, _, body = file.read_text().rpartition("---\n")
    file.write_text(f"{header}---\n{body.replace('Walrus', 'Some')}")
    site = build()
    assert site.holding("walrus") == [] and site.holding("<h1>Some invoices need the PO number</h1>")


def test_the_build_says_where_a_removed_word_remains(project, team, cli, tmp_path):
    memory = project.add("Walrus and 海象公司 pay the bill late", title="The Walrus terms", keywords=["海象", "late"])
    project.update(memory.id, body="Two customers pay late")
    told = cli("site", "build", "--out", tmp_path / "out").err
    assert memory.id in told and '"Walrus" in its title and "海象" in its keywords.' in told


def test_an_uncommitted_removal_counts(write, build):
    write("walrus.md", "---\nid: note\n---\nOne customer pays late")
    file = write("walrus.md", "---\nid: note\n---\nOne customer pays late: Walrus Ltd")
    file.write_text("---\nid: note\n---\nOne customer pays late")
    assert build().holding("walrus") == []


@pytest.mark.parametrize(
    ("first", "then", "gone"),
    [
        (f"The bot uses {fake_token()} here", "The bot uses a token here", fake_token()[6:20]),
        ("Ask walrus@mailhost.org for access", "Ask support for access", "walrus"),
        ("<private>Walrus Ltd</private> is late again", "It is late again", "walrus"),
        ("Blue Heron ships in May", "The project ships in May", "heron"),
    ],
    ids=["token", "e-mail", "private span", "privacy term"],
)
def test_even_full_diffs_withhold_what_is_sensitive(cli, write, tmp_path, first, then, gone):
    cli("config", "privacy.terms", "Blue Heron")
    write("note.md", f"---\nid: note\n---\n{first}", message=first)
    write("note.md", f"---\nid: note\n---\n{then}")
    cli("site", "build", "--full-diffs", "--out", tmp_path / "out")
    whole = b"".join(file.read_bytes() for file in (tmp_path / "out").rglob("*.*")).decode(errors="ignore").lower()
    assert "<b>edited</b>" in whole
    assert gone.lower() not in whole


def test_addresses_credentials_and_local_paths_arent_published(person, checkout, team, write, build):
    team.git.run("remote", "set-url", "origin", f"https://walrus:{fake_token()}@github.com/shop/memory.git")
    person.git(checkout, "remote", "add", "origin", f"https://{fake_token()}@github.com/shop/app.git")
    header = "id: note\nauthor: Payments <pay@mailhost.org>\ncites: README.md:1\nsource: {conversation: walrus}"
    write("note.md", f"---\n{header}\n---\nText", author="ops@mailhost.org <ops@mailhost.org>")
    site = build()
    for text in ("mailhost", "walrus", fake_token(), str(person.folder)):
        assert site.holding(text) == []
    assert "https://github.com/shop/app/blob/HEAD/README.md#L1-L1" in site.memory("note")


@pytest.mark.parametrize(
    "spell",
    [str, lambda token: f"{token[:8]}`{token[8:20]}`{token[20:]}", "\u202a".join],
    ids=["whole", "split by markup", "split by invisible characters"],
)
def test_a_secret_stops_the_build_and_leaves_the_last_site(project, team, build, spell):
    project.add("Deploys go out on Tuesdays")
    site = build()
    before = site.files()
    (team.path / "memories" / "leak.md").write_text(f"# Bot\n\nIt uses {spell(fake_token())}")
    with pytest.raises(SecretError, match=r"leak\.md holds a secret") as raised:
        build()
    assert fake_token() not in str(raised.value)
    assert site.files() == before


def test_only_pictures_that_are_shown_and_inside_the_vault_are_published(team, write, build, tmp_path):
    (tmp_path / "outside.png").write_text("walrus")
    (tmp_path / "outside.md").write_text("walrus")
    folder = team.path / "memories"
    (folder / "link.png").symlink_to(tmp_path / "outside.png")
    (folder / "link.md").symlink_to(tmp_path / "outside.md")
    for name, text in {"flow.png": "pixels", "unused.png": "walrus", "a.svg": "walrus", "a.html": "walrus"}.items():
        (folder / name).write_text(text)
    sources = ["flow.png", "link.png", "a.svg", tmp_path / "outside.png", "../" * 20 + f"{tmp_path}/outside.png"]
    write("note.md", "---\nid: note\n---\n# Pictures\n" + " ".join(f"![]({source})" for source in sources))
    site = build()
    assert site.holding("walrus") == []
    assert [content for name, content in site.files().items() if name.startswith("media/")] == [b"pixels"]
    assert "link.md is skipped" in site.report.problems[0]


def test_an_old_version_shows_only_passages_of_the_current_one():
    chance = random.Random(3)
    words = ["pay", "the", "invoice", "late", "Walrus", "发", "票", "张", ".", "\n", "9000123", "a-b"]
    for _ in range(1000):
        old, current = (" ".join(chance.choices(words, k=chance.randint(0, 12))) for _ in range(2))
        kept = surviving(old, current, keep_corrections=True)
        assert set(kept.replace(GAP, " ").split()) <= {*current.split(), "the", "."}
        assert surviving(current, current, keep_corrections=False) == current.lstrip()
        assert bool(diff_html(old, current)) == (old.split() != current.split())


@pytest.mark.parametrize(
    ("old", "new", "removed"),
    [
        ("Deploy on Tuesdays", "Deploy on Fridays", "Tuesdays"),
        ("Logs stay 30 days", "Logs stay 2 weeks", "30 days"),
        ("It starts at 09:00", "It starts at 10:30", "09:00"),
        ("Caching is enabled", "Caching is disabled", "enabled"),
        ("Retries are not safe", "Retries are safe", "not"),
        ("Hosted on github", "Hosted on GitHub", "github"),
        ("每周二发布新版本", "每周四发布新版本", "二"),
        ("Ask Friday for access", "Ask support for access", None),
        ("The door code is 4821", "The door code is 0000", None),
        ("Call 555 010 987", "Call 000 000 000", None),
        ("The on-call is pregnant", "The on-call is away", None),
        ("审批人是张三", "审批人是张某", None),
    ],
)
def test_a_correction_shows_both_values_and_other_wording_is_withheld(old, new, removed):
    shown = diff_html(surviving(old, new, keep_corrections=True), new)
    assert re.findall("<del>(.*?)</del>", shown) == ([removed] if removed else [])
    assert ("removed text" in shown) == (removed is None)


def test_a_tag_is_named_in_history_only_while_the_memory_has_it(project, build):
    memory = project.add("Customers pay monthly")
    for tags in (["walrus"], ["walrus", "terms"], ["terms"]):
        project.update(memory.id, tags=tags)
    site = build()
    assert "tagged terms" in site.memory(memory)
    assert site.holding("walrus") == []


def test_scattered_characters_dont_spell_a_removed_name():
    assert "张伟" not in surviving("请找张伟审批", "请找一张发票交给伟大的财务审批", keep_corrections=True)


def test_a_long_diff_keeps_only_nearby_context():
    words = [f"word{number}" for number in range(5000)]
    shown = diff_html(" ".join(words), " ".join([*words[:2500], "<new>", *words[2500:]]))
    assert "<ins>&lt;new&gt;</ins>" in shown and len(shown) < 400
