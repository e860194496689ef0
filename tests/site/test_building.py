import shutil
import subprocess
import sys
from html import unescape

import pytest

from memvault.errors import InvalidInputError
from tests.support.fake_secrets import fake_token

TRICKY = """---
id: note
title: <b>Bold</b> "List<String>"
template: missing.html
hide: [navigation]
---
See [[other]] and {{ config }}.

````python
def f():

\treturn "```"
--8<-- "mkdocs.yml"
````
"""


def run(module, folder, *options):
    command = [sys.executable, "-m", module, "build", *options]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False, timeout=120)


def article(file):
    return file.read_text(encoding="utf-8").partition('<div id="content">')[2].rpartition("</article>")[0].strip()


@pytest.fixture
def clone(person, team, write, tmp_path, monkeypatch):
    """A clone of the vault, on a machine where memvault has never run."""
    write("note.md", TRICKY)
    write("other.md", "---\nid: other\n---\n另一条记忆")
    person.git(tmp_path, "clone", "--quiet", team.path, "clone")
    monkeypatch.chdir(tmp_path / "clone")
    shutil.rmtree(person.home)
    return tmp_path / "clone"


def test_the_command_reports_what_it_left_out(project, cli, checkout):
    project.add("Prices are cents")
    project.add("I like tabs", scope="private")
    result = cli("site", "build")
    assert result.out.strip() == str(checkout / "memvault-site" / "index.html")
    assert "from 1 team memory. Left out 1 private memory." in result.err
    assert cli.json("site", "build")["private_left_out"] == 1


@pytest.mark.parametrize("command", ["build", "serve"])
def test_outside_a_project_it_says_to_run_init(cli, checkout, command):
    assert "run init" in cli("site", command, code=1).err
    assert not (checkout / "memvault-site").exists()


def test_mkdocs_and_our_command_give_the_same_pages_in_a_bare_clone(person, clone, cli, tmp_path):
    for _ in range(2):
        done = run("mkdocs", clone, "--strict")
        assert done.returncode == 0, done.stderr
    cli("site", "build", "--vault", ".", "--out", tmp_path / "ours")
    pages = [file.relative_to(clone / "site") for file in (clone / "site").rglob("*.html")]
    assert len(pages) > 10
    assert all((clone / "site" / page).read_bytes() == (tmp_path / "ours" / page).read_bytes() for page in pages)
    assert person.git(clone, "status", "--porcelain") == ""
    assert not person.home.exists()


def test_mkdocs_refuses_a_secret_and_a_strangers_folder(clone, tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "thesis.txt").write_text("keep")
    assert "aren't a memvault site" in run("mkdocs", clone, "--site-dir", tmp_path / "mine").stderr
    assert (tmp_path / "mine" / "thesis.txt").exists()
    (clone / "memories" / "leak.md").write_text(f"Use {fake_token()}")
    done = run("mkdocs", clone)
    assert done.returncode == 1 and "holds a secret" in done.stderr and not (clone / "site").exists()


def test_mkdocs_keeps_what_people_added_to_its_folder(clone):
    assert run("mkdocs", clone).returncode == 0
    (clone / "site" / "CNAME").write_text("memory.example.com")
    (clone / "memories" / "other.md").unlink()
    assert run("mkdocs", clone).returncode == 0
    assert (clone / "site" / "CNAME").read_text() == "memory.example.com"
    assert not (clone / "site" / "m" / "other.html").exists()


def test_a_base_address_gives_a_sitemap_and_roots_the_page_for_missing_addresses(write, build):
    write("note.md", "---\nid: note\n---\nText")
    site = build(base_url="https://example.com/team/memory")
    assert "<loc>https://example.com/team/memory/m/note.html</loc>" in site.page("sitemap.xml")
    assert 'href="/team/memory/assets/memvault/site.css"' in site.page("404.html")
    assert not list(build().folder.glob("sitemap*"))
    with pytest.raises(InvalidInputError, match="write it as https://HOST/PATH/"):
        build(base_url="example.com")


def test_our_command_never_runs_the_vaults_settings(clone, cli, tmp_path):
    (clone / "hook.py").write_text("open('ran', 'w').close()")
    (clone / "mkdocs.yml").write_text("site_name: Theirs\ndocs_dir: memories\nhooks: [hook.py]\n")
    cli("site", "build", "--vault", ".", "--out", tmp_path / "ours", "--title", "计费 <1> 🧾")
    assert not (clone / "ran").exists()
    assert "<title>Briefing · 计费 &lt;1&gt; 🧾</title>" in (tmp_path / "ours" / "index.html").read_text("utf-8")


def test_a_copy_without_git_builds_without_history(clone, cli, tmp_path):
    shutil.rmtree(clone / ".git")
    assert cli.json("site", "build", "--vault", ".", "--out", tmp_path / "ours")["memories"] == 2
    assert "History" not in article(tmp_path / "ours" / "m" / "note.html")


@pytest.mark.parametrize("builder", ["zensical", "mkdocs"])
def test_other_builders_build_the_exported_pages(project, write, build, tmp_path, builder):
    write("note.md", TRICKY)
    write("other.md", "---\nid: other\n---\n另一条记忆")
    ours = build().folder
    project.site.export(tmp_path / "export")
    done = run(builder, tmp_path / "export")
    assert done.returncode == 0, done.stderr
    theirs = tmp_path / "export" / "site"
    for page in (file.relative_to(ours) for file in ours.rglob("*.html") if file.name != "404.html"):
        assert unescape(article(ours / page).removesuffix("</div>")) in unescape(article(theirs / page)), page
    assert "<title>&lt;b&gt;Bold" in (theirs / "m" / "note.html").read_text("utf-8")
    assert 'aria-current="page" href="../facts.html"' in (theirs / "m" / "note.html").read_text("utf-8")
    assert (theirs / "search-index.js").read_bytes() == (ours / "search-index.js").read_bytes()


def test_a_folder_that_isnt_ours_is_never_written(project, tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "index.html").write_text("mine")
    for target in (tmp_path / "mine", tmp_path / "mine" / "index.html"):
        with pytest.raises(InvalidInputError, match="name a new or empty folder"):
            project.site.build(target)
    assert [file.read_text() for file in (tmp_path / "mine").iterdir()] == ["mine"]


def test_building_again_removes_only_our_own_files(write, build, tmp_path):
    note = write("note.md", "---\nid: note\n---\nText")
    (tmp_path / "site" / ".git").mkdir(parents=True)
    site = build()
    theirs = [
        site.folder / "CNAME",
        site.folder / "m" / "mine.txt",
        site.folder / ".git" / "HEAD",
        tmp_path / "out.txt",
    ]
    for file in theirs:
        file.write_text("keep")
    marker = site.folder / ".memvault-site"
    marker.write_text(marker.read_text().replace("[", '["../out.txt", ".git/HEAD",'))
    note.unlink()
    build()
    assert not (site.folder / "m" / "note.html").exists()
    assert all(file.read_text() == "keep" for file in theirs)


@pytest.mark.parametrize("scope", ["private", "global"])
def test_a_personal_vault_is_never_published(project, cli, tmp_path, scope):
    project.add("I like tabs", scope=scope)
    result = cli("site", "build", "--vault", project.store.paths[scope], "--out", tmp_path / "out", code=1)
    assert "holds private memories" in result.err
    assert not (tmp_path / "out").exists()


def test_pages_are_never_written_among_the_memories(project, team):
    with pytest.raises(InvalidInputError, match="among a vault's memories"):
        project.site.export(team.path / "memories" / "docs")
    assert not (team.path / "memories" / "docs").exists()
