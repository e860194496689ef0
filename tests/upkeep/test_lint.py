import random

import pytest

from memvault.memory.record import Memory
from memvault.text.similarity import likely_pairs
from tests.support.fake_secrets import fake_token


@pytest.fixture
def put(store):
    """Write a memory as a pull would, past the checks of `add`."""

    def put(body, scope="team", **keys):
        with store.vault(scope).change("Pull") as change:
            return change.add(Memory(body=body, **keys))

    return put


def found(project, **options):
    return sorted((f.kind, *sorted(memory.id for memory in f.memories)) for f in project.upkeep.lint(**options))


def test_a_sound_vault_passes_also_once_it_is_exported(cli, put):
    put("The database is Postgres.")
    put("Tests use SQLite.")
    old = put("Use npm, not pnpm.")
    put("Use pnpm, not npm.", supersedes=(old.id,))
    put("The port is 5432.", title="Staging database")
    put("The port is 6379.", title="Cache server")
    put("Use Redis for caching.")
    put("Don't use Redis for queues.")
    put("Indent with tabs.", paths=("*.go",))
    put("Indent with spaces.", paths=("*.py",))
    put(f"See [[{old.id}]], `[[code]]`, rows[[0, 1]], [[1, 2]], ![[a.png]] and if [[ -f x ]].\n```\n[[y]]\n```")
    put("Rotate the keys.", type="todo", due="2999-01-01")
    put("Renew the domain.", type="todo", due="2001-01-01", status="done")
    assert cli("lint").err == "No problems.\n"
    for format in ("rules", "claude-md"):
        cli("export", "--format", format)
        assert cli("lint").err == "No problems.\n"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"body": "Use pnpm, not npm."}, {"body": "Use npm, not pnpm."}),
        ({"body": "The request timeout is 30 seconds."}, {"body": "The request timeout is 60 seconds."}),
        ({"body": "Always use npm."}, {"body": "Never use npm; use pnpm, because its workspaces are far quicker."}),
        ({"body": "使用 npm 安装依赖。"}, {"body": "不要使用 npm，用 pnpm 安装依赖。"}),
        ({"body": "Install dependencies with pnpm."}, {"body": "Install dependencies with npm."}),
        ({"body": "The database is MySQL"}, {"body": "The database is Postgres because of JSONB."}),
        ({"body": "Indent with 2 spaces."}, {"body": "Indent with 4 spaces."}),
        ({"body": "Use Terraform for infrastructure."}, {"body": "We use Pulumi for our infrastructure."}),
        ({"body": "请求超时是30秒。"}, {"body": "请求超时是60秒。"}),
        (
            {"body": "Squash commits before merging."},
            {"body": "Never squash commits before merging.", "scope": "private"},
        ),
        (
            {"title": "Use pnpm, not npm", "body": "Workspaces install far faster."},
            {"title": "Use npm, not pnpm", "body": "The build image has nothing else."},
        ),
        (
            {"title": "Request timeout", "body": "The timeout is 30 seconds. Agreed with the gateway's owners."},
            {"title": "The request timeout now", "body": "The timeout is 60 seconds. Exports kept failing."},
        ),
    ],
)
def test_contradictions_are_reported_and_never_fixed(project, put, first, second):
    ids = sorted(put(**keys).id for keys in (first, second))
    assert found(project, fix=True) == [("contradiction", *ids)]
    assert len(project.memories()) == 2


def test_fix_merges_exact_duplicates_and_loses_nothing(cli, project, store, put):
    first = put("Prices are integer cents.", tags=("money",), paths=("cart/**",), created="2020-01-01")
    second = put("prices are  integer cents", tags=("billing",), paths=("pay/**",))
    assert [(each["kind"], each["fixable"]) for each in cli.json("lint", code=1)] == [("duplicate", True)]
    assert "fixed duplicate" in cli("lint", "--fix").out
    (kept,) = project.memories()
    assert (kept.id, kept.tags, kept.paths) == (first.id, ("money", "billing"), ("cart/**", "pay/**"))
    assert project.get(second.id).status == "superseded"
    assert store.vault("team").git.run("log", "-1", "--format=%s") == "Fix 1 lint finding"


@pytest.mark.parametrize("limited_is_older", [True, False])
def test_fix_does_not_limit_a_memory_that_holds_everywhere(project, put, limited_is_older):
    limited = put("Prices are integer cents.", paths=("pay/**",), created="2020-01-01" if limited_is_older else "")
    general = put("Prices are integer cents.", created="2021-01-01")
    assert found(project, fix=True) == [("duplicate", *sorted([limited.id, general.id]))]
    assert project.get(general.id) == general


def test_lint_and_review_judge_a_pair_alike(project, put):
    put("The timeout is 30 seconds. Agreed with the gateway's owners.", title="Request timeout")
    put("The timeout is 60 seconds. Exports kept failing.", title="The request timeout now")
    assert [finding.kind for finding in project.upkeep.lint()] == ["contradiction"]
    assert [pair.conflicts for pair in project.similar_pairs()] == [True]


def test_duplicates_in_two_scopes_are_left_to_the_user(project, put):
    ids = sorted(put("Prices are integer cents.", scope).id for scope in ("team", "private"))
    assert found(project, fix=True) == [("duplicate", *ids)]
    assert len(project.memories()) == 2


def test_like_memories_are_mentioned_without_failing(cli, put):
    put("The nightly export job writes invoices to the archive bucket.")
    put("The nightly export job writes invoices and receipts to the archive bucket.")
    assert [each["kind"] for each in cli.json("lint")] == ["similar"]


def test_a_pair_that_a_person_kept_is_no_longer_reported(project, put):
    ids = sorted(put(f"Nginx listens on port {port}").id for port in (80, 443))
    assert found(project) == [("contradiction", *ids)]
    project.keep(*ids)
    assert found(project) == []


def test_an_instruction_that_differs_in_a_name_is_mentioned(project, checkout, put):
    (checkout / "CLAUDE.md").write_text("- Tests run on Jest.\n")
    memory = put("Tests run on Vitest.")
    assert found(project) == [("similar", memory.id)]


def test_contradictions_with_claude_md_name_the_line(project, checkout, put):
    (checkout / "CLAUDE.md").write_text(
        "# Rules\n\n- Keep functions short.\n- Use npm, not pnpm. Ask first.\n\n```\nIndent with tabs.\n```\n"
    )
    memory = put("Use pnpm, not npm.")
    put("Keep functions short.")
    put("Never indent with tabs.")
    (finding,) = project.upkeep.lint()
    assert (finding.kind, finding.memories[0].id) == ("layer-contradiction", memory.id)
    assert 'CLAUDE.md:4 says "Use npm, not pnpm."' in finding.message


@pytest.mark.parametrize("form", ["<never>\n{}\n</never>", "Never\n-----\n{}", "**Never:**\n{}"])
def test_any_kind_of_heading_reverses_a_rule(project, checkout, put, form):
    (checkout / "CLAUDE.md").write_text(form.format("- Commit directly to main"))
    memory = put("Commit directly to main")
    assert found(project) == [("layer-contradiction", memory.id)]


def test_a_rule_is_read_with_its_heading_and_its_folder(project, checkout, put):
    (checkout / "web").mkdir()
    (checkout / "web" / "CLAUDE.md").write_text("- Always answer in English")
    (checkout / "CLAUDE.md").write_text(
        "## Never\n- Commit directly to main\n## Frontend\n- Indent with 2 spaces\n## Backend\n- Indent with 4 spaces\n"
    )
    project.exchange.import_(checkout / "CLAUDE.md", scope="team")
    put("Never commit directly to main, whatever the hurry.")
    put("Always answer in Chinese", paths=("api/**",))
    assert [finding for finding in project.upkeep.lint() if finding.fails] == []
    put("Commit directly to main")
    assert {"contradiction", "layer-contradiction"} <= {finding.kind for finding in project.upkeep.lint()}


def test_an_export_that_the_vault_has_left_behind_is_reported(project, put):
    old = put("The request timeout is 30 seconds.")
    project.exchange.compile("rules")
    new = put("The request timeout is 60 seconds.", supersedes=(old.id,))
    assert found(project) == [("layer-contradiction", new.id)]


def test_links(project, put):
    put("Deploys go out on Tuesdays.", title="Release Day", extra={"aliases": ["shipping"]})
    mine = put("My laptop needs the VPN.", "private")
    put("See [[release day#When|this]] and [[Shipping]] and the [manual](docs/setup.md).")
    broken = [put(text).id for text in ("Read [[没有这个]].", f"Ask [[{mine.id}]].", "Try [that](../fact/lost.md).")]
    assert found(project) == sorted(("broken-link", id) for id in broken)


def test_supersede_chains(project, put):
    put("Oldest news.", id="maaaaaaaaa")
    put("Some middle state.", id="mbbbbbbbbb", supersedes=("maaaaaaaaa",))
    put("What holds today.", id="mccccccccc", supersedes=("mbbbbbbbbb", "mccccccccc"))
    put("Points at nothing.", id="mddddddddd", supersedes=("mzzzzzzzzz",))
    for id, old in ("ef", "fg", "ge"):
        put(f"Round {id}.", id="m" + id * 9, supersedes=("m" + old * 9,))
    forgotten = put("Soon forgotten.")
    put("Outlives another.", supersedes=(forgotten.id,))
    project.forget(forgotten.id)
    lasting = [("broken-supersedes", "mddddddddd"), ("supersede-cycle", "meeeeeeeee", "mfffffffff", "mggggggggg")]
    assert found(project) == sorted([*lasting, ("incomplete-chain", "mccccccccc"), ("supersede-cycle", "mccccccccc")])
    project.upkeep.lint(fix=True)
    assert project.get("mccccccccc").supersedes == ("mbbbbbbbbb", "maaaaaaaaa")
    assert found(project) == lasting


def test_overdue_and_unreadable(cli, store, put):
    late = put("Renew the certificate.", type="todo", due="2020-02-01")
    folder = store.paths["team"] / "memories"
    (folder / "latin.md").write_bytes("café".encode("latin-1"))
    (folder / "leak.md").write_text(f"token {fake_token()}")
    shown = cli("lint", "--fix", code=1).out
    assert all(text in shown for text in ("latin.md", "leak.md", late.id, "due on 2020-02-01"))
    assert fake_token() not in shown
    assert (folder / "latin.md").exists()


def test_pairs_grow_with_the_vault_and_include_each_edited_copy():
    rng = random.Random(0)
    vocabulary = [f"w{number}" for number in range(400)]
    statements = [("the", "service", *rng.choices(vocabulary, k=8)) for _ in range(2000)]
    for original in statements[:200]:
        at = rng.randrange(len(original))
        statements.append((*original[:at], rng.choice(vocabulary), *original[at + 1 :]))
    pairs = likely_pairs([[" ".join(statement)] for statement in statements])
    assert {(at, 2000 + at) for at in range(200)} <= set(pairs)
    assert len(likely_pairs([[f"all alike {number}"] for number in range(2000)])) <= 5 * 2000


def test_superseding_a_purged_memory_is_no_fault(cli, put):
    old = put("Said by mistake.")
    put("Said with care.", supersedes=(old.id,))
    cli("forget", old.id, "--purge", "--yes")
    assert cli.json("lint") == []
