import re

import pytest

from tests.site.conftest import Built


def site_of(mate, tmp_path):
    return Built(tmp_path / "site", mate.project.site.build(tmp_path / "site"))


def history(page):
    return sorted(re.findall(r"<b>(\w+)</b> by ([\w -]+)", page))


@pytest.mark.parametrize("syncs_last", ["Ann", "Bo"])
def test_each_side_of_a_disputed_edit_is_under_its_author(mates, tmp_path, syncs_last):
    ann, bo = mates
    ann.project.update(ann.memory.id, body="Refunds round up.")
    bo.project.update(ann.memory.id, body="Refunds round to even.")
    first, last = (bo, ann) if syncs_last == "Ann" else (ann, bo)
    first.sync(), last.sync()
    site = site_of(last, tmp_path)
    sides = re.findall(r"Refunds round ([\w ]+)\..*?</code><span>(\w+)", site.page("attention.html"))
    assert sorted(sides) == [("to even", "Bo"), ("up", "Ann")]
    for side in last.team.conflicts()[0].sides:
        other = "Ann" if "even" in side.body else "Bo"
        assert f"The other side, by {other}," in site.memory(side)


def test_a_merge_is_no_edit(mates, tmp_path):
    ann, bo = mates
    ann.project.update(ann.memory.id, body="Refunds round up.")
    bo.project.update(ann.memory.id, tags=["money"])
    ann.sync()
    bo.git("pull", "--no-rebase", "--no-edit", "origin", "main")
    assert history(site_of(bo, tmp_path).memory(ann.memory)) == [("Added", "Ann"), ("Edited", "Ann"), ("Edited", "Bo")]


def test_a_deletion_dispute_says_who_wanted_it_gone(mates, tmp_path):
    ann, bo = mates
    ann.project.forget(ann.memory.id)
    bo.project.update(ann.memory.id, body="Refunds round up.")
    ann.sync(), bo.sync()
    site = site_of(bo, tmp_path)
    for page in (site.memory(ann.memory), site.page("attention.html")):
        assert "Ann wanted this memory gone" in page
    assert site.report.archived_left_out == 0


def test_rival_replacements_are_a_dispute_and_neither_is_the_latest_word(write, build):
    write("old.md", "---\nid: old\n---\nDeploy on Mondays")
    for author, day in (("Ann", "Tuesdays"), ("Bo", "Fridays")):
        write(f"{day}.md", f"---\nid: {day.lower()}\nauthor: {author}\nsupersedes: old\n---\nDeploy on {day}")
    site = build()
    assert "which dispute each other" in site.memory("old") and "latest word" not in site.memory("old")
    assert site.page("attention.html").count("mv-disputed") == 2


def test_an_expired_replacement_isnt_the_latest_word(write, build):
    write("a.md", "---\nid: a\n---\nDeploy on Mondays")
    write("b.md", "---\nid: b\nsupersedes: a\n---\nDeploy on Fridays")
    write("c.md", "---\nid: c\nsupersedes: [a, b]\nexpires: 2020-01-01\n---\nDeploys are frozen")
    site = build()
    assert 'latest word is <a href="../m/b.html">' in site.memory("a")
    assert "no longer holds" not in site.memory("b")


def test_the_site_shows_no_dispute_that_the_command_does_not_list(project, write, build):
    write("old.md", "---\nid: old\n---\nDeploy on Mondays")
    write("a.md", "---\nid: a\nauthor: Ann\nsupersedes: old\n---\nDeploy on Tuesdays")
    write("b.md", "---\nid: b\nauthor: Bo\nsupersedes: old\n---\nDeploy on Fridays")
    write("c.md", "---\nid: c\nauthor: Bo\nsupersedes: b\n---\nDeploy by hand")
    assert build().page("attention.html").count("mv-disputed") == len(project.team.conflicts()) == 0
