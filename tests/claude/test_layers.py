import json
import re
import subprocess
import sys

import pytest

from memvault.system.claude import layers, paths
from memvault.system.claude.instructions import parse_instructions
from memvault.system.claude.layers import find_layers, text_loaded_at_start, text_loaded_with
from tests.support.client import Client

# Each file holds a word that starts with ZZ, by which it is recognised in a request.
EVERY_LAYER = {
    "~/.claude/CLAUDE.md": "ZZuser @~/mine.md",
    "~/mine.md": "ZZuserimport",
    "~/.claude/rules/style.md": "ZZuserrule",
    "../CLAUDE.md": "ZZancestor",
    "../outside.md": "ZZoutside",
    "CLAUDE.md": "---\nnote: ZZfront\n---\nZZproject, see @a1.md.\n<!-- ZZcomment\n@no.md -->\n```\n@no.md\n```\n"
    "`@no.md` me@no.md \\@no.md @missing.md @../outside.md **@my\\ notes.md#top**\n\n    @no.md\n",
    "no.md": "ZZnotimported",
    "my notes.md": "ZZspaced",
    **{f"a{hop}.md": f"ZZhop{hop} @a{hop + 1}.md @CLAUDE.md" for hop in range(1, 7)},
    ".claude/CLAUDE.md": "ZZdotclaude",
    ".claude/rules/deep/always.md": "ZZrule",
    ".claude/rules/python.md": "\ufeff---\r\npaths: src/*.{py,pyi}, lib/**\r\n---\r\nZZpathrule",
    ".claude/rules/alias.md": "---\npaths:\n  - *.py\n---\nZZbadyaml",
    "CLAUDE.local.md": "ZZlocal",
    "AGENTS.md": "ZZagents",
    "src/CLAUDE.md": "ZZnested",
    "AUTO/MEMORY.md": "ZZindex @topic.md",
    "AUTO/topic.md": "ZZtopic",
}
SITUATIONS = {
    "every layer": (".", EVERY_LAYER),
    "from a subfolder": ("src", EVERY_LAYER),
    "agents fallback": (".", {"AGENTS.md": "ZZagents", "src/AGENTS.md": "ZZnested", "~/.claude/CLAUDE.md": "ZZuser"}),
    "agents stopped": (".", {"AGENTS.md": "ZZagents", "CLAUDE.local.md": "ZZlocal"}),
    "switched off": (
        ".",
        {**EVERY_LAYER, ".claude/settings.json": '{"autoMemoryEnabled": false, "claudeMdExcludes": ["**/rules/**"]}'},
    ),
    "moved memory": (".", {"~/.claude/settings.json": '{"autoMemoryDirectory": "~/m"}', "~/m/MEMORY.md": "ZZmoved"}),
}


@pytest.fixture
def root(tmp_path, monkeypatch):
    root = tmp_path / "code" / "shop"
    (root / "src").mkdir(parents=True)
    subprocess.run(["git", "init", "-q", root], check=True)
    monkeypatch.setenv("HOME", str(tmp_path / "client" / "home"))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "client" / "home" / ".claude"))
    monkeypatch.delenv("CLAUDE_CODE_DISABLE_AUTO_MEMORY", raising=False)
    return root


def write(root, files):
    for name, text in files.items():
        path = root / name.replace("~", str(paths.config_dir().parent)).replace(
            "AUTO", f"{paths.project_dir(root)}/memory"
        )
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())


def marks(text):
    return set(re.findall(r"ZZ\w+", text))


@pytest.mark.parametrize("situation", SITUATIONS)
def test_the_layers_agree_with_what_the_real_client_sends(root, tmp_path, situation):
    folder, files = SITUATIONS[situation]
    write(root, {**files, "src/app.py": "pass"})
    read = {"tool": "Read", "input": {"file_path": str(root / "src" / "app.py")}}
    with Client(root / folder, tmp_path / "client") as client:
        run = client.run("-p", "hello", "--allowedTools", "Read", script=[read])
    assert marks(text_loaded_at_start(root / folder)) == marks(run.sent(0)) != set()
    later = [file for file in find_layers(root / folder).files if file.when in ("paths", "demand")]
    expected = marks(" ".join(file.text for file in later if file.layer != "auto-memory"))
    assert expected == marks(run.sent(-1)) - marks(run.sent(0))


def test_what_a_read_loads_agrees_with_the_real_client(root, tmp_path):
    files = {
        "web/CLAUDE.md": "ZZelsewhere",
        ".claude/rules/web.md": "---\npaths: web/**\n---\nZZotherpaths",
        "~/.claude/rules/mine.md": "---\npaths: src/api/**\n---\nZZownrule",
        "src/.claude/rules/api.md": "---\npaths: api/*.py\n---\nZZnestedrule",
        "src/.claude/rules/top.md": "---\npaths: src/api/*.py\n---\nZZfromthetop",
        "src/api/app.py": "pass",
    }
    write(root, EVERY_LAYER | files)
    read = root / "src" / "api" / "app.py"
    with Client(root, tmp_path / "client") as client:
        script = [{"tool": "Read", "input": {"file_path": str(read)}}]
        run = client.run("-p", "hello", "--allowedTools", "Read", script=script)
    assert marks(text_loaded_with(root, read)) == marks(run.sent(-1)) > {"ZZnested", "ZZnestedrule"}


@pytest.mark.parametrize(
    ("filler", "count"), [("", 230), ("x" * 300, 100), ("记" * 300, 100)], ids=["lines", "en", "zh"]
)
def test_auto_memory_is_cut_where_the_real_client_cuts_it(root, tmp_path, filler, count):
    write(
        root,
        {
            "AUTO/MEMORY.md": "".join(
                f"- a line of the index {'.' * 90 * bool(filler)}{filler} ZZ{n}\n" for n in range(count)
            )
        },
    )
    with Client(root, tmp_path / "client") as client:
        sent = client.run("-p", "hello").sent(0)
    found = find_layers(root)
    assert found.auto_memory_over_limit
    assert marks(found.files[0].text) == set(re.findall(r"(?m)^(?:> )?- a line .* (ZZ\d+)$", sent))


def test_each_file_is_described(root):
    write(root, EVERY_LAYER)
    files = {str(file.file.relative_to(root)): file for file in find_layers(root).files if root in file.file.parents}
    assert files[".claude/rules/python.md"].to_json() | {"path": ""} == {
        "layer": "rules",
        "path": "",
        "when": "paths",
        "paths": ["src/*.{py,pyi}", "lib/**"],
        "tokens": 3,
        "imported_by": None,
        "note": None,
    }
    assert files["a2.md"].imported_by == root / "a1.md"
    assert files["src/CLAUDE.md"].when == "demand"
    assert (files["AGENTS.md"].when, files["CLAUDE.local.md"].layer) == ("never", "local")


def test_the_organisations_policy_comes_first_and_cannot_be_excluded(root, tmp_path, monkeypatch):
    monkeypatch.setattr(layers, "policy_dir", lambda: tmp_path / "etc")
    settings = '{"claudeMdExcludes": ["**/etc/**"]}'
    write(root, {"../../etc/CLAUDE.md": "ZZpolicy", "CLAUDE.md": "ZZproject", ".claude/settings.json": settings})
    assert [(file.layer, file.when) for file in find_layers(root).files] == [("policy", "start"), ("project", "start")]


def test_a_project_cannot_make_us_read_outside_its_checkout(root):
    private = root.parent / "private"
    approved = {"projects": {str(root): {"hasClaudeMdExternalIncludesApproved": True}}}
    write(
        root,
        {
            "../private/MEMORY.md": "ZZprivate",
            ".git/notes.md": "ZZgit",
            "CLAUDE.md": f"ZZproject @../private/MEMORY.md @{private}/MEMORY.md @link.md @.git/notes.md",
            ".claude/settings.json": json.dumps({"autoMemoryDirectory": str(private)}),
            "~/.claude/.claude.json": json.dumps(approved),
        },
    )
    (root / ".claude" / "rules").symlink_to(private)
    for name in ("link.md", "CLAUDE.local.md", "src/CLAUDE.md"):
        (root / name).symlink_to(private / "MEMORY.md")
    found = find_layers(root)
    assert marks(" ".join(file.text for file in found.files)) == {"ZZproject"}
    assert "outside the checkout" in found.files[1].note


def test_broken_files_and_link_loops_stop_nothing(root):
    write(root, {".claude/settings.json": "{oops", ".claude/rules/a.md": "ZZrule"})
    (root / "CLAUDE.md").write_bytes(b"ZZlatin \xe9 @\0 @~nobody/x @" + b"x" * 5000)
    (root / ".claude" / "rules" / "loop").symlink_to(root / ".claude")
    (root / "CLAUDE.local.md").symlink_to("CLAUDE.local.md")
    assert marks(text_loaded_at_start(root)) == {"ZZlatin", "ZZrule"}


@pytest.mark.parametrize(
    ("front", "expected"),
    [
        ("paths:\n  - \"src/**\"  # code\n  - '*.md'\n  - lib\nother: x", ("src/**", "*.md", "lib")),
        ('paths: ["a/*.{ts,tsx}", b]', ("a/*.{ts,tsx}", "b")),
        ('paths: "a/**, b/**"', ("a/**", "b/**")),
        ("paths:\n- a\n\n- b", ("a", "b")),
        ("paths: **/*.py", ("**/*.py",)),
        ('paths: ["**"]', ()),
        ("paths:\nname: x", ()),
    ],
)
def test_a_rules_paths(front, expected):
    assert parse_instructions(f"---\n{front}\n---\nText").paths == expected


def test_text_keeps_the_files_own_line_numbers():
    text = parse_instructions("---\na: b\n---\n# Shop\n<!-- x\ny -->\nWe use pnpm.").text
    assert text.split("\n") == ["", "", "", "# Shop", "", "", "We use pnpm."]


def test_the_hooks_path_loads_no_heavy_package(root):
    write(root, EVERY_LAYER)
    code = (
        "import sys, pathlib; from memvault.system.claude.layers import text_loaded_at_start as text;"
        "text(pathlib.Path());"
        "print({'yaml', 'frontmatter', 'markdown_it', 'subprocess'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], cwd=root, text=True) == "set()\n"
