import json
import random

import pytest

from memvault.secrets import Scanner, allowed_in, drop_private, refusal
from memvault.secrets.allowed import MAX_ALLOWED, SHARED_FOLDER
from tests.support import phrasings
from tests.support.fake_secrets import Fakes, fake_token

scanner = Scanner()


@pytest.mark.parametrize(
    "frame", ["use {} until Friday.", "(`{}`)", "测试环境用的是{}，周五前有效", "İİ\r\n\\n{}", "{}"]
)
def test_vendor_keys_are_removed_whole(frame):
    for seed in range(10):
        for rule, key in Fakes(seed).vendor_keys():
            assert scanner.redact(frame.format(key)) == frame.format(f"[REDACTED:{rule}]")


@pytest.mark.parametrize("template", phrasings.STATED)
def test_stated_secrets_are_found(template):
    line, secret = phrasings.filled(template, Fakes(1))
    start = line.index(secret)
    assert any(found.start <= start and start + len(secret) <= found.end for found in scanner.scan(line))


@pytest.mark.parametrize("template", phrasings.HARMLESS)
def test_look_alikes_pass(template):
    for seed in range(5):
        assert scanner.scan(phrasings.filled(template, Fakes(seed))[0]) == []


@pytest.mark.parametrize("space", ["\u00a0", "\u3000"])
def test_other_spaces(space):
    line = f"the password is {Fakes().weak_password()}".replace(" ", space)
    assert scanner.redact(line) == "the password is [REDACTED:password]".replace(" ", space)


def test_no_memory_id_is_taken_for_a_password():
    fakes = Fakes()
    for _ in range(2000):
        id = "m" + fakes.chars(9, "abcdefghijklmnopqrstuvwxyz0123456789")
        assert scanner.scan(f"memories/fact/rotate-the-password-{id}.md\nPassword rules: see [{id}]") == []


@pytest.mark.parametrize(
    "dress", [json.dumps, lambda key: key.replace("\n", "\r\n    "), lambda key: key.replace("\n", "\n> ")]
)
def test_private_keys_however_quoted(dress):
    key = Fakes().private_key("OPENSSH")
    assert scanner.redact(dress(key)).strip('"') == "[REDACTED:private-key]"


def test_a_private_key_that_was_cut_short():
    lines = Fakes().private_key().splitlines()[:3]
    assert scanner.redact("\n".join([*lines, "and so on"])) == "[REDACTED:private-key]\nand so on"


def test_findings_and_refusals_hold_no_secret():
    token = fake_token()
    (finding,) = scanner.scan(f"one\ntwo\nthen {token}")
    assert (finding.rule, finding.line) == ("github-token", 3)
    assert token[4:12] not in repr(finding) + refusal([finding])
    assert f"--allow {finding.fingerprint}" in refusal([finding])


def test_redacted_text_is_never_flagged_again():
    chance, fakes = random.Random(0), Fakes()
    strict = Scanner(terms=["redacted", "token"])
    for _ in range(300):
        templates = chance.sample(phrasings.STATED + phrasings.HARMLESS, 4)
        text = chance.choice(["", " ", "\n", "，"]).join(phrasings.filled(template, fakes)[0] for template in templates)
        clean = strict.redact(text)
        assert strict.scan(clean) == []
        assert strict.redact(clean) == clean


def test_an_allowance_covers_one_value():
    first, second = fake_token(1), fake_token(2)
    lenient = Scanner(allowed=[scanner.scan(first)[0].fingerprint])
    assert lenient.redact(f"token: {first} {second}") == f"token: {first} [REDACTED:github-token]"


def test_terms_are_whole_words_in_any_case_and_cannot_be_allowed():
    terms = ["Blue Heron", "蓝鹭", "c++", "ace", " "]
    text = "blue-heron and BLUE HERON, 代号蓝鹭, C++, but not a place or blue herons"
    findings = Scanner(terms).scan(text)
    assert [text[found.start : found.end] for found in findings] == ["blue-heron", "BLUE HERON", "蓝鹭", "C++"]
    assert Scanner(terms, [found.fingerprint for found in findings]).scan(text) == findings


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("ask dana.lee@acme.io", "email"),
        ("联系dana@acme.cn就行", "email"),
        ("call +44 20 7946 0958", "phone"),
        ("call (415) 555-0134", "phone"),
        ("电话13812345678。", "phone"),
        ("ssh to 10.2.0.14.", "private-host"),
        ("https://wiki.eng.internal/page", "private-host"),
        ("in /Users/dana/code", "home-path"),
        ("in C:\\Users\\dana\\code", "home-path"),
        ("git@github.com:a/b.git, you@example.com, react@18.2.0, icon@2x.png", None),
        ("version 10.2.0, at 1700000000000, on 2027-01-04T09:12:00+08:00", None),
        (".env.local, settings.local.json, /home/runner/work, host.docker.internal, /api/users/me", None),
    ],
)
def test_personal_details_only_when_asked(text, rule):
    assert [found.rule for found in scanner.scan(text, personal=True)] == ([rule] if rule else [])
    assert scanner.scan(text) == []


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("a<private>b</private>c", "ac"),
        ("a<PRIVATE >b\nc", "a"),
        ("a<private>b<private>c</private>d</Private>e", "ae"),
        ("a `<private>` b", "a `<private>` b"),
        ("a `<private>` b `</private>` c", "a `` c"),
        ("a `<private>b` c", "a `"),
        ("a</private>b <privately>", "ab <privately>"),
    ],
)
def test_private_spans(text, kept):
    assert drop_private(text) == kept


def test_a_pulled_list_of_allowances_is_only_data(tmp_path):
    vault, outside = tmp_path / "vault", tmp_path / "outside"
    vault.mkdir()
    outside.mkdir()
    for name in ("*", *(f"{number:016x}" for number in range(MAX_ALLOWED + 5))):
        (outside / name).touch()
    (vault / SHARED_FOLDER).symlink_to(outside)
    assert allowed_in(vault) == set()
    (vault / SHARED_FOLDER).unlink()
    outside.rename(vault / SHARED_FOLDER)
    assert len(allowed_in(vault)) == MAX_ALLOWED
    assert "*" not in allowed_in(vault)
