import os
import random
import subprocess
import sys

import pytest

from memvault.errors import InvalidInputError
from memvault.memory.citations import Verifier, make_cite
from memvault.memory.record import Cite
from memvault.secrets import Scanner
from memvault.system.git import Git

TOTAL = "def total(items):\n    cents = sum(item.cents for item in items)\n    return cents\n"
CODE = f"import os\n\n{TOTAL}\nLIMIT = 30\n"


@pytest.fixture(params=["git", "plain"])
def root(request, tmp_path):
    folder = tmp_path / "shop"
    folder.mkdir()
    if request.param == "git":
        Git(folder).run("init", "-q")
    write(folder, {"src/pay.py": CODE})
    return folder


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).unlink(missing_ok=True)
        if text is not None:
            (root / name).write_bytes(text.encode())


def outcome(root, cite):
    return Verifier(root).check_all([cite])[0][1:]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, ("fresh", "src/pay.py", "3-5")),
        ({"src/pay.py": "\ufeff" + CODE.replace("\n", "\r\n")}, ("fresh", "src/pay.py", "3-5")),
        ({"src/pay.py": CODE.replace("    ", "\t")}, ("fresh", "src/pay.py", "3-5")),
        ({"src/pay.py": "# 注释\n\n" + CODE}, ("moved", "src/pay.py", "5-7")),
        ({"src/pay.py": CODE.replace("sum(", "sum(\n        ")}, ("moved", "src/pay.py", "3-6")),
        ({"src/pay.py": None, "lib/付款.py": CODE}, ("moved", "lib/付款.py", "3-5")),
        ({"src/pay.py": "LIMIT = 30\n", "b.py": TOTAL.replace("\n", "\n    ")}, ("moved", "b.py", "1-3")),
        ({"src/pay.py": CODE.replace("return cents", "return cents * 2")}, ("changed", "", "")),
        ({"src/pay.py": CODE.replace("def total", "# def total")}, ("changed", "", "")),
        ({"src/pay.py": CODE.replace("    return", "    cents += 1\n    return")}, ("changed", "", "")),
        ({"src/pay.py": ""}, ("changed", "", "")),
        ({"src/pay.py": "\0"}, ("changed", "", "")),
        ({"src/pay.py": None}, ("gone", "", "")),
    ],
)
def test_states(root, files, expected):
    cite = make_cite(root, "src/pay.py:3-5")
    write(root, files)
    assert outcome(root, cite) == expected


def test_a_short_line_is_followed_and_a_longer_value_is_a_change(root):
    cite = make_cite(root, "src/pay.py:7")
    write(root, {"src/pay.py": "LIMIT = 300\n"})
    assert outcome(root, cite)[0] == "changed"
    write(root, {"limits.py": "\nLIMIT=30"})
    assert outcome(root, cite) == ("moved", "limits.py", "2-2")


@pytest.mark.parametrize("copy_in", ["src/pay.py", "old/pay.py"])
def test_an_older_copy_does_not_hide_an_edit(root, copy_in):
    files = {"src/pay.py": CODE}
    files[copy_in] = files.get(copy_in, "") + f"class Old:\n{TOTAL}"
    write(root, files)
    cite = make_cite(root, "src/pay.py:3-5")
    write(root, {"src/pay.py": files["src/pay.py"].replace("return cents", "return 0", 1)})
    assert outcome(root, cite)[0] == "changed"
    assert not Verifier(root).still_there(cite)
    write(root, {copy_in: "", "src/pay.py": "\n" + CODE})
    assert outcome(root, cite) == ("moved", "src/pay.py", "4-6")


def test_a_whole_file_changes_with_any_line(root):
    cite = make_cite(root, "src/pay.py")
    assert outcome(root, cite)[0] == "fresh"
    write(root, {"src/pay.py": CODE.replace("30", "31")})
    assert outcome(root, cite)[0] == "changed"


def test_hooks_follow_a_move_that_a_check_found(root, tmp_path):
    cite, cache = make_cite(root, "src/pay.py:3-5"), tmp_path / "cache"
    write(root, {"src/pay.py": None, "new.py": CODE})
    assert not Verifier(root, cache).still_there(cite)
    Verifier(root, cache).check_all([cite])
    assert Verifier(root, cache).still_there(cite)
    write(root, {"new.py": CODE.replace("sum", "max")})
    assert not Verifier(root, cache).still_there(cite)


def test_the_hook_check_starts_no_process(root):
    cite = make_cite(root, "src/pay.py:3-5")._replace(path="missing.py")
    script = (
        "import sys, pathlib; from memvault.memory.citations import Verifier; from memvault.memory.record import Cite\n"
        f"print(Verifier(pathlib.Path({str(root)!r})).still_there({cite!r}), 'subprocess' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["False", "False"]


@pytest.mark.parametrize(
    "place", ["pay.py:3-5", "src/pay.py:3-5", "./pay.py#L3-L5", " src\\pay.py：3 – 5 ", "{root}/src/../src/pay.py:3-5"]
)
def test_places_as_people_type_them(root, place):
    assert make_cite(root, place.format(root=root), root / "src") == make_cite(root, "src/pay.py:3-5")


@pytest.mark.parametrize(
    ("place", "cause"),
    [
        ("src/pay.py:5-3", "lowest first"),
        ("src/pay.py:0", "count from 1"),
        ("src/pay.py:3-99", "ends at line 7"),
        ("src/pay.py:2", "blank"),
        ("src/nope.py:1", "no such file"),
        ("src", "no such file"),
        ("logo.png", "text file"),
        (".git/config", "isn't among"),
    ],
)
def test_refusals_name_the_cause(root, place, cause):
    write(root, {"logo.png": "\0PNG"})
    with pytest.raises(InvalidInputError, match=cause):
        make_cite(root, place)


@pytest.mark.parametrize("path", ["../outside.py", "{outside}", "link.py", "linked/outside.py", "pipe", "a\0b"])
def test_nothing_outside_the_checkout_is_read(root, tmp_path, path):
    cite = make_cite(root, "src/pay.py:3-5")
    outside = (root / "src/pay.py").rename(tmp_path / "outside.py")
    (root / "link.py").symlink_to(outside)
    (root / "linked").symlink_to(tmp_path)
    os.mkfifo(root / "pipe")
    path = path.format(outside=outside)
    for named in (cite._replace(path=path), Cite(path)):
        assert outcome(root, named)[0] == "gone"
        assert not Verifier(root).still_there(named)
    with pytest.raises(InvalidInputError):
        make_cite(root, path)


def test_a_citation_written_by_hand_holds_while_its_place_exists(root):
    assert [outcome(root, Cite("src/pay.py", lines))[0] for lines in ("", "3-5", "70")] == ["fresh", "fresh", "changed"]
    assert outcome(root, Cite("src"))[0] == "fresh"


def test_random_respacing_never_changes_and_random_edits_always_do(root):
    rng, scanner = random.Random(1), Scanner()
    for _ in range(40):
        lines = [f"value_{rng.getrandbits(30)} = call({rng.random()}, 名称)" for _ in range(30)]
        lines += lines[:3]
        write(root, {"a.py": "\n".join(lines), "b.py": None})
        first = rng.randint(1, 25)
        last = first + rng.randint(0, 5)
        cite = make_cite(root, f"a.py:{first}-{last}")
        assert not scanner.scan(f"fingerprint: {cite.fingerprint}", personal=True)
        respaced = [" " * rng.randint(0, 8) + line.replace(", ", rng.choice([",", ",\n  "])) for line in lines]
        target = rng.choice(["a.py", "b.py"])
        write(root, {"a.py": None} | {target: "\n" + rng.choice(["\n", "\r\n", "\n\n"]).join(respaced)})
        assert outcome(root, cite)[:2] == ("moved", target)
        respaced[rng.randint(first, last) - 1] += "0"
        write(root, {target: "\n".join(respaced)})
        assert outcome(root, cite)[0] in ("changed", "gone")
