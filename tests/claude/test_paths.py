import pytest

from memvault.system.claude import paths
from tests.support.client import Client


def test_default_and_chosen_locations(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("CLAUDE_CONFIG_DIR", raising=False)
    assert paths.settings_file() == tmp_path / ".claude" / "settings.json"
    assert paths.state_file() == tmp_path / ".claude.json"
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "work"))
    assert paths.settings_file() == tmp_path / "work" / "settings.json"
    assert paths.state_file() == tmp_path / "work" / ".claude.json"


@pytest.mark.parametrize("name", ["my app_v1.2/记忆库🙂", "long/" * 45 + "记忆"])
def test_the_real_client_writes_where_we_look(tmp_path, monkeypatch, name):
    folder = tmp_path / "code" / name
    folder.mkdir(parents=True)
    with Client(folder, tmp_path / "client") as client:
        client.run("-p", "hello")
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(client.config))
    written = client.transcripts()[0].parent
    assert paths.project_dir(folder) == written
    assert paths.transcript_folders(folder) == [written]
    assert paths.transcript_folders(tmp_path / "code") == [written]
    assert paths.transcript_folders(tmp_path / "cod") == []
