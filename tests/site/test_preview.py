import subprocess
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from memvault import files
from memvault.errors import InvalidInputError


def get(url, path="/", host=None):
    with closing(HTTPConnection(urlsplit(url).netloc, timeout=60)) as connection:
        connection.request("GET", urlsplit(url).path.rstrip("/") + path, headers={} if host is None else {"Host": host})
        reply = connection.getresponse()
        return reply.status, reply.read().decode(), reply.headers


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
    project.store.warn = warnings.append
    project.add("Deploy on Tuesdays")
    url = serve().url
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
