import json
import random

import pytest

from memvault.secrets import Masker, Scanner, allowed_in, drop_private, refusal
from memvault.secrets.allowed import MAX_ALLOWED, SHARED_FOLDER
from memvault.secrets.triggers import Triggers, places_of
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


@pytest.mark.parametrize(
    "template",
    [
        "use the session token {k}",
        "the password for the db is\n```\n{s}\n```",
        "Private-Lines: 1\n{k}",
        "client-key-data: LS0t{h}",
    ],
)
def test_forms_that_only_one_rule_finds(template):
    line, secret = phrasings.filled(template, Fakes(1))
    assert secret not in scanner.redact(line)


def test_a_pin_is_found_only_in_capitals():
    assert scanner.redact("The PIN is 482913; pin 2024") == "The PIN is [REDACTED:password]; pin 2024"


def test_triggers_are_found_as_a_plain_search_finds_them():
    listed = ["sk-ant-", "sk", "pw", "log in", " -u ", "://", "1//0", "q~", "r8_", "密", "口令", "key"]
    triggers, chance = Triggers(listed), random.Random(0)
    pieces = [*listed, "keyword", "a", "s", "k", "8", " ", "-", "/", "口", "é", "\udc80", "x" * 20]
    for _ in range(2000):
        text = "".join(chance.choices(pieces, k=6))
        assert list(triggers.find(text).items()) == list(places_of(listed, text).items())


@pytest.mark.parametrize("space", ["\u00a0", "\u3000"])
def test_other_spaces(space):
    line = f"the password is {Fakes().weak_password()}".replace(" ", space)
    assert scanner.redact(line) == "the password is [REDACTED:password]".replace(" ", space)


@pytest.mark.parametrize(
    "template",
    [
        "---\ntitle: Staging DB password\ntags: [db]\n---\n\n{p} since Monday\n",
        "---\r\ntitle: Wifi password\r\ntags: [office]\r\n---\r\n{l}\r\n",
        "---\ntitle: 测试库密码\n---\nroot / {w}\n",
        "---\ntitle: Sentry token\n---\n`{h}`\n",
        "## Staging password\n\n`{w}`",
        "| host | user | password |\n|---|---|---|\n| db1 | app | {w} |",
        "user,password\nann,{s}",
        "- name: DB_PASSWORD\n  value: {w}",
        'variable "db_password" {{\n  default = "{w}"\n}}',
    ],
)
def test_a_secret_that_stands_apart_from_its_name(template):
    line, secret = phrasings.filled(template, Fakes(2))
    assert [line[found.start : found.end] for found in scanner.scan(line)] == [secret]


@pytest.mark.parametrize(
    "text",
    [
        "---\ntitle: Staging DB password\n---\nKept in 1Password under staging-db-001.\n",
        "---\ntitle: Staging DB password\n---\nBitwarden\n",
        "---\ntitle: Password policy\n---\nNIST800\n",
        "| field | password |\n|---|---|\n| type | varchar(255) |",
        "    password=None,\n    timeout=60,\n",
        "    return self.password\n\n@property\n",
    ],
)
def test_what_follows_a_name_need_be_no_secret(text):
    assert scanner.scan(text) == []


@pytest.mark.parametrize(
    ("question", "answer", "is_secret"),
    [
        ("What is the database password?", "{p}", True),
        ("The import failed. I need the sudo password to go on.", "{l}", True),
        ("Can you give me the admin password? I won't store it.", "it's {s}", True),
        ("Which password should I use?", "ok so try {w} and tell me", True),
        ("数据库密码是多少？", "{w}", True),
        ("Which key?", "{h}", True),
        ("What is the database password?", "continue", False),
        ("What is the database password?", "look in vault-prod-001", False),
        ("I fixed the password reset. Which branch should it go to?", "release2024", False),
        ("The password is hashed now. Shall I deploy?", "staging", False),
        ("I changed the admin password.", "great", False),
        ("I updated the password. Anything else?", "commit", False),
        ("Which commit broke the token refresh?", "{h}", False),
    ],
)
def test_an_answer_is_read_with_its_question(question, answer, is_secret):
    answer, secret = phrasings.filled(answer, Fakes(3))
    masked = Masker(scanner).redact(answer, after=question)
    assert secret not in masked if is_secret else masked == answer


def test_a_value_once_masked_is_masked_wherever_it_returns():
    for seed in range(30):
        fakes, masker = Fakes(seed), Masker(scanner)
        for secret in (fakes.password(), fakes.weak_password(), fakes.word()):
            masker.redact(f"The password is {secret}")
            later = Masker(scanner, masker.known)
            assert secret not in "".join(masker.known)
            for frame in ("It accepted {}.", "tool -x{} go", "用{}试试", "a://b:{}@c", "[REDACTED:jwt]{}"):
                assert later.again(frame.format(secret)) == frame.format("[REDACTED:password]")
    assert masker.again(f"x{secret} {secret}s") == f"x{secret} {secret}s"


def test_no_memory_id_is_taken_for_a_password():
    fakes = Fakes()
    for _ in range(2000):
        id = "m" + fakes.chars(9, "abcdefghijklmnopqrstuvwxyz0123456789")
        assert scanner.scan(f"memories/fact/rotate-the-password-{id}.md\nPassword rules: see [{id}]") == []


@pytest.mark.parametrize("word", ["pw", "pwd", "psk", "otp", "2fa", "mfa", "key", "sql", "ssh"])
def test_no_memory_id_is_taken_for_a_word_for_a_password(word):
    fakes, letters = Fakes(), "abcdefghijklmnopqrstuvwxyz0123456789"
    for at in list(range(9 - len(word))) * 40:
        first = f"m{fakes.chars(at, letters)}5{word}{fakes.chars(8 - len(word) - at, letters)}"
        second = f"m{fakes.chars(7, letters)}84"
        for frame in ("supersedes: [{}, {}]", "{} is {}", "Replace {} with {}", "{1} replaces {0}."):
            assert scanner.scan(frame.format(first, second)) == []


@pytest.mark.parametrize("line", ["db1pw={}", "mysqlpwd01={}", "m365passwd={}", "The pw is mypw4eve12"])
def test_what_only_looks_like_an_id_still_counts(line):
    assert len(scanner.scan(line.format(Fakes().weak_password()))) == 1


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
        ("Customer card 4111 1111 1111 1111 failed", "card-number"),
        ("amex 3782-822463-10005, twice", "card-number"),
        ("卡号6222021234567890128。", "card-number"),
        ("pay to DE89 3704 0044 0532 0130 00", "bank-account"),
        ("Hers is 078-05-1120", "national-id"),
        ("SSN: 078051120", "national-id"),
        ("客户 11010519491231002X", "national-id"),
        ("會員 A123456789", "national-id"),
        ("order 4111 1111 1111 1112, run 110105194912310021, B123456789, 2027-01-0412, 0.4111111111111111", None),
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


@pytest.mark.parametrize("word", ["butterfly", "festival", "lightning", "scorpion", "titanic", "changeMe99x"])
@pytest.mark.parametrize(
    "frame",
    [
        "I changed the admin password to {}",
        "I reset root's password to {}",
        "The wifi password was changed to {}.",
        "unlock the keystore with {}",
        "Log in as admin with {}.",
    ],
)
def test_a_words_ending_does_not_excuse_it_where_the_sentence_needs_a_password(frame, word):
    assert scanner.redact(frame.format(word)) == frame.format("[REDACTED:password]")
