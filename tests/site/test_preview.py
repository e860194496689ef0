import json
import re
import subprocess
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from memvault.errors import InvalidInputError
from memvault.system import files


def get(url, path="/", host=None):
    with closing(HTTPConnection(urlsplit(url).netloc, timeout=60)) as connection:
        connection.request("GET", urlsplit(url).path.rstrip("/") + path, headers={} if host is None else {"Host": host})
        reply = connection.getresponse()
        return reply.status, reply.read().decode(), reply.headers


def post(url, form, path="/act", **headers):
    headers = {"Origin": f"http://{urlsplit(url).netloc}", "Content-Type": "application/json", **headers}
    with closing(HTTPConnection(urlsplit(url).netloc, timeout=60)) as connection:
        sent = {name: value for name, value in headers.items() if value}
        connection.request("POST", urlsplit(url).path.rstrip("/") + path, json.dumps(form), sent)
        reply = connection.getresponse()
        return reply.status, reply.read().decode()


def shown(url, page="/inbox.html"):
    return re.search(r'name="shown" value="([^"]+)"', get(url, page)[1])[1]


def test_a_button_needs_the_secret_and_the_previews_own_origin(project, serve):
    memory = project.add("Invoices go out monthly", by_agent=True)
    preview = serve()
    url, form = preview.url, {"action": "share", "shown": shown(preview.url)}
    assert post(url.removesuffix(f"{preview.secret}/"), form)[0] == 403
    for headers in (
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Origin": ""},
        {"Content-Type": "text/plain"},
    ):
        assert post(url, form, **headers)[0] == 403
    assert get(url, f"/act?action=share&shown={form['shown']}")[0] == 404
    assert [post(url, bad)[0] for bad in ([], {"action": 1}, {}, form | {"action": "purge"})] == [400, 400, 409, 409]
    assert project.get(memory.id).scope == "private"
    assert post(url, form)[0] == 200 and project.get(memory.id).scope == "team"


def test_text_that_changed_after_it_was_shown_isnt_shared(project, serve):
    memory = project.add("Invoices go out monthly", by_agent=True)
    url = serve().url
    form = {"action": "share", "shown": shown(url)}
    project.update(memory.id, body="Walrus Ltd gets its invoices monthly", by_agent=True)
    status, message = post(url, form)
    assert status == 409 and "changed after the page showed it" in message
    assert project.get(memory.id).scope == "private"


def test_a_personal_detail_is_shown_and_shared_only_on_purpose(project, serve):
    memory = project.add("Ask walrus@mailhost.org for access", by_agent=True)
    url = serve().url
    assert "holds a personal detail" in get(url, "/inbox.html")[1]
    assert post(url, {"action": "share", "shown": shown(url)})[0] == 409
    assert post(url, {"action": "share-anyway", "shown": shown(url)})[0] == 200
    assert project.get(memory.id).scope == "team"


def test_a_published_site_has_no_inbox_and_no_buttons(project, build):
    project.add("Invoices go out monthly", by_agent=True)
    project.add("Shut down Redis", type="todo", due="2020-01-01")
    site = build()
    assert [
        name for text in ("<form", "inbox.html", "review.js") for name in site.holding(text) if ".html" in name
    ] == []


def test_the_page_of_a_file_that_cant_be_read_gives_the_file_and_the_reason(project, person, serve):
    broken, named = project.add("Invoices go out monthly"), project.add("Blue Heron ships in May")
    url, text = serve().url, Path(broken.file).read_text()
    Path(broken.file).write_text(text.replace("\n---\n", "\n"))
    for address in (f"/m/{broken.id}.html", "/attention.html"):
        assert broken.file in get(url, address)[1] and "front matter is never closed" in get(url, address)[1]
    Path(broken.file).write_text(text)
    assert "<h1>Invoices go out monthly" in get(url, f"/m/{broken.id}.html")[1]

    person("config", "privacy.terms", "Blue Heron")
    assert "file is skipped" in get(url, f"/m/{named.id}.html")[1]
    assert "Heron" not in get(url, "/search-index.js")[1]


def test_a_vault_that_is_only_read_is_left_out(person, project, serve, tmp_path):
    (tmp_path / "rules" / "memories").mkdir(parents=True)
    (tmp_path / "rules" / "memories" / "a.md").write_text("Renew the walrus lease")
    (tmp_path / "rules" / "memories" / "walrus.md").write_text("---\nid: broken\n")
    person("config", "vaults.read", tmp_path / "rules")
    url = serve().url
    assert "walrus" not in get(url, "/attention.html")[1] + get(url, "/search-index.js")[1]


def test_an_idle_preview_isnt_built_again(project, checkout, serve):
    project.add("The shop has a README", cites=["README.md"])
    url = serve().url
    get(url)
    assert len({get(url, "/build-id")[1] for _ in range(3)}) == 1


def test_all_scopes_show_with_badges(project, serve):
    old = project.add("Deploy on Tuesdays")
    project.add("Deploy on Fridays", scope="private", supersedes=[old.id])
    project.add("Answer briefly", scope="global")
    preview = serve()
    assert preview.server_address[0] == "127.0.0.1"
    page = get(preview.url, "/facts.html")[1]
    assert all(f'mv-badge mv-{name}"' in page for name in ("team", "private", "global", "superseded"))


def test_only_loopback_names_are_answered(project, serve):
    project.add("Walrus Ltd pays late", scope="private")
    url = serve().url
    for host in ("example.com", "localhost.example.com", "127.0.0.1.example.com:80", "localhost:1@example.com", ""):
        status, text, _ = get(url, "/search-index.js", host)
        assert status == 403 and "Walrus" not in text
    status, text, headers = get(url, "/search-index.js", "localhost:9000")
    assert status == 200 and "Walrus" in text
    assert headers["Cross-Origin-Resource-Policy"] == "same-origin"


def test_nothing_is_answered_without_the_secret(project, serve):
    project.add("Walrus Ltd pays late", scope="private")
    preview = serve()
    origin = preview.url.removesuffix(f"{preview.secret}/")
    for start in ("", "/wrong", f"/{preview.secret[:-1]}", "/%C3%A9"):
        for path in ("/", "/search-index.js", "/build-id", "/404.html"):
            status, text, headers = get(origin, start + path)
            assert status == 403 and "Walrus" not in text and preview.secret not in f"{text}{headers}"
    assert preview.secret not in get(preview.url, host="example.com")[1]
    assert preview.secret != serve().secret
    assert preview.url in preview.entrance().read_text() and preview.scratch.stat().st_mode & 0o077 == 0


def test_nothing_but_the_pages_is_served(serve):
    preview = serve()
    (preview.scratch / "beside.txt").write_text("beside")
    for path in ("/../beside.txt", "/%2e%2e/beside.txt", "/assets/", "/m/none.html", "/%00"):
        status, text, _ = get(preview.url, path)
        assert status == 404 and "No such page" in text


def test_a_failed_rebuild_keeps_the_last_site_up(project, team, serve):
    warnings = []
    project.add("Deploy on Tuesdays")
    preview = serve()
    preview.project.store.warn, url = warnings.append, preview.url
    (team.path / "memvault.toml").write_text("format = 99")
    (team.path / "memories" / "new.md").write_text("Something new")
    assert "Deploy on Tuesdays" in get(url)[1]
    assert "format 99" in warnings[0]


def test_a_busy_port_is_named(project, serve):
    with pytest.raises(InvalidInputError, match="give another with --port"):
        project.site.preview(serve().server_address[1])


def test_the_command_serves_until_it_is_stopped_and_leaves_no_pages(project, person, tmp_path):
    project.add("Deploy on Tuesdays")
    (tmp_path / "tmp").mkdir()
    command = [*files.COMMAND, "site", "serve", "--port", "0"]
    environment = person.environment({"TMPDIR": tmp_path / "tmp"})
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as server:
        try:
            assert "Deploy on Tuesdays" in get(server.stdout.readline().strip())[1]
        finally:
            server.terminate()
    assert server.returncode == 0
    assert list((tmp_path / "tmp").iterdir()) == []
