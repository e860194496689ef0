import random

import pytest
import yaml

from memvault.errors import InvalidInputError
from memvault.memory import codec
from memvault.memory.dates import read_date, read_moment
from memvault.memory.record import MAX_BYTES, Cite, Memory, new_id
from memvault.text.clock import now


def read(header, body="Body.", path="memories/note.md"):
    return codec.parse(f"---\n{header}\n---\n{body}\n", path)


@pytest.mark.parametrize(
    "title",
    ["Retry bug #412 is fixed", "Auth: checked at the gateway", "3.10", "no", "12:30", "[WIP] Split it", "[draft]",
     '"Quoted" is not all of it', "'90s code", "@scope/pkg is pinned", "*star* first", "{{title}}",
     "用 pnpm：不用 npm"],
)  # fmt: skip
def test_a_title_is_read_as_typed(title):
    assert read(f"title: {title}").title == title


@pytest.mark.parametrize(
    "typed",
    ["[release, ops]", "release, Ops", '"#release, Ops"', "#release #ops", """'["release", "ops"]'""", "release，ops",
     "\n  - release\n  - ops", "\n- release\n# why\n- ops", "\n\t- release\n\t- ops", "[release, ops]  # why",
     "[#release, #ops]", "[\n  release,\n  ops,\n]", "\n  - '#release'\n  - ops\n  -", "release, ops, release"],
)  # fmt: skip
def test_tags_in_every_spelling(typed):
    assert read(f"tags: {typed}").tags == ("release", "ops")


def test_scalars_stay_strings():
    assert read("tags: [no, 12:30, on, 3.10]").tags == ("no", "12:30", "on", "3.10")


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff---\r\ntitle: Café\r\ntype: decision\r\n---\r\nBody.\r\n",
        "\n\n---  \nTitle: Café  \nTYPE: Decision # settled\n--- \n\nBody.",
        "---\n  title: Café\n  type: decision\n---\nBody.",
        "---\rtitle: Café\rtype: decision\r---\rBody.\r",
        "---\n\x1b[32m# note\x1b[0m\ntitle: Café\ntype: decision\n---\n\x1b[1;31mBody\x1b[m\x1b[K.",
        "---\ntitle:Café\ntype：decision\n---\nBody.",
        "---\ntitle: >\n  Café\n'type': \"decision\"\ntags:\n---\nBody.",
        "---\ntype: decisions\n---\n# Café #\n\nBody.",
    ],
)
def test_files_as_people_save_them(text):
    memory = codec.parse(text)
    assert (memory.title, memory.type, memory.body, memory.tags) == ("Café", "decision", "Body.", ())


def test_a_bare_file_is_a_memory_with_a_stable_id():
    memory = codec.parse("Deploys freeze on Friday. Ask first.\n", "memories/gotcha/freeze.md")
    assert (memory.title, memory.type) == ("Deploys freeze on Friday", "gotcha")
    assert memory.id == codec.parse("Other text", "memories/gotcha/freeze.md").id
    assert memory.id != codec.parse("Other text", "memories/gotcha/freeze.md", "private").id


def test_auto_memory_takes_its_description_and_nested_type():
    memory = read("name: short\ndescription: See PR #88: start Redis\nmetadata:\n  type: feedback")
    assert (memory.title, memory.type) == ("See PR #88: start Redis", "preference")


def test_a_leading_rule_is_no_front_matter():
    assert codec.parse("---\n\nJust some prose.\n\n---\nMore.").body.endswith("More.")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("---\ntitle: x\nbody", "never closed"),
        ("---\ntags: [a, b\n---\nx", "never closed"),
        ("---\ntitle: x\nstray words\n---\nx", "line 3"),
        ("<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n", "conflict markers"),
        ("a\0b", "binary"),
        (" \n", "empty"),
        ("---\nx: " + "[" * 50 + "]" * 50 + "\n---\nx", "nested"),
        ("x" * (MAX_BYTES + 1), "over 1,000,000 bytes"),
    ],
    ids=lambda value: value[:20],
)
def test_an_unreadable_file_names_the_cause(text, cause):
    with pytest.raises(InvalidInputError, match=cause):
        codec.parse(text)


def test_aliases_are_not_expanded():
    levels = "".join(f"  a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12))
    assert len(str(read(f"bomb:\n  a0: &a0 x\n{levels}").extra)) < 2000


def test_a_value_that_makes_no_sense_is_named_and_the_rest_is_read():
    memory = read("title: Kept\nexpires: 01/02/2027\npinned: perhaps")
    assert (memory.title, memory.expires, memory.pinned) == ("Kept", "", False)
    assert "day first or month first" in memory.warnings[0]
    assert "'pinned'" in memory.warnings[1]


@pytest.mark.parametrize(
    "typed", ["2026-03-17", "2026/3/17", "2026年3月17日", "17.03.2026", "3/17/2026", "March 17th, 2026", "17 Mar 2026"]
)
def test_dates(typed):
    assert read_date(typed) == "2026-03-17"


def test_times_become_utc_and_spans_count_from_now():
    assert read_date("2026-03-17 08:05:00 +08:00") == "2026-03-17T00:05:00Z"
    assert read_moment("2 weeks ago") < read_moment("3d") < now() < read_moment("3d", ahead=True)
    with pytest.raises(InvalidInputError, match="YYYY-MM-DD"):
        read_date("2026-02-30")


def test_an_update_keeps_unknown_keys_comments_and_order():
    text = "---\n# audit\ncontent: legal\nTags: [a]  # few\ntitle: Old\nnested:\n  deep: [1, 2]\n---\n"
    text += "Body.\n\n---\n\nMore.\n"
    assert codec.revise(text, tags=("a", "b"), status="done") == text.replace(
        "Tags: [a]  # few", "# few\nTags: [a, b]"
    ).replace("2]\n---", "2]\nstatus: done\n---")


def test_a_new_body_keeps_the_heading_that_is_the_title():
    assert codec.parse(codec.revise("# Title\n\nOld.", body="New.")).text == "Title\nNew."


PIECES = [
    *(
        "a",
        "Zed",
        "no",
        "null",
        "~",
        "3.10",
        "0x1f",
        "1e3",
        "12:30",
        "2027-01-01",
        "中文",
        "😀",
        " ",
        "  ",
        "---",
        "\\",
    ),
    *(
        ":",
        ": ",
        " #",
        "#",
        "- ",
        "[",
        "]",
        "{",
        "}",
        ",",
        '"',
        "'",
        "&a",
        "*a",
        "!",
        "|",
        ">",
        "%",
        "@",
        "`",
        "\u2028",
    ),
]


def noise(chance, extra=()):
    return "".join(chance.choices([*PIECES, *extra], k=chance.randint(1, 6)))


@pytest.mark.parametrize("seed", range(4))
def test_whatever_is_written_reads_back_the_same_here_and_in_plain_yaml(seed):
    chance = random.Random(seed)
    for _ in range(150):
        draft = Memory(
            id=new_id(),
            title=f"{noise(chance)}x",
            body=noise(chance, ["\n", "\n---\n", "\n    "]),
            tags=(noise(chance), noise(chance)),
            paths=(noise(chance),),
            cites=(Cite(noise(chance), "1-2", "0123456", noise(chance)),),
            source={"agent": noise(chance)},
            pinned=chance.random() < 0.5,
            priority=chance.randint(-3, 3),
        )
        memory = codec.complete(draft)
        text = codec.render(memory)
        assert codec.parse(text) == memory, text
        plain = yaml.safe_load(text.split("\n---\n")[0])
        assert (str(plain["title"]), tuple(map(str, plain.get("tags", ())))) == (memory.title, memory.tags), text


@pytest.mark.parametrize("seed", range(4))
def test_any_header_is_read_or_refused_and_survives_an_update(seed):
    chance = random.Random(seed)
    readable = 0
    for _ in range(400):
        keys = chance.choices([*codec.KEYS, "other", "  in", "- "], k=4)
        lines = [f"{key}: " + noise(chance, ["\n  "]) for key in keys]
        text = "---\n" + "\n".join(lines) + "\n---\nBody."
        try:
            memory = codec.parse(text)
        except InvalidInputError:
            continue
        readable += 1
        after = codec.parse(codec.revise(text, keywords=("new",)))
        assert after._replace(warnings=()) == memory._replace(keywords=("new",), warnings=()), text
    assert readable > 100


@pytest.mark.parametrize(
    ("body", "title"),
    [
        ("Ask Dr. Lee about the schema. She owns it.", "Ask Dr. Lee about the schema"),
        ("Acme Inc. hosts it in the U.S. East region.", "Acme Inc. hosts it in the U.S. East region"),
        ("Stage with `git add . Then` commit. Done.", "Stage with `git add . Then` commit"),
        ("Run go test ./...", "Run go test ./..."),
        ("先迁移；再部署。然后通知。", "先迁移；再部署"),
    ],
)
def test_a_title_is_the_whole_first_sentence(body, title):
    assert codec.title_from(body) == title


def test_minutes_and_months_are_told_apart():
    assert now() < read_moment("30min", ahead=True) < read_moment("1h", ahead=True) < read_moment("1mo", ahead=True)
    with pytest.raises(InvalidInputError, match="30min or 30mo"):
        read_moment("30m")


def test_a_source_reads_back_as_it_was_written():
    rng = random.Random(3)
    pieces = ["main", "2027-01-02T03:04:05Z", "12ab", "a/b", " ", "#", ": ", '"', "\\", "分", "no", "-", "'", "~"]
    for _ in range(500):
        source = {key: "".join(rng.choices(pieces, k=rng.randint(1, 3))) for key in ("agent", "branch")}
        assert codec.parse(codec.render(Memory("m1", title="T", source=source))).source == source
