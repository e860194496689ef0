import json

import pytest

from memvault import Project
from memvault.errors import InvalidInputError
from memvault.index.filter import EVERYTHING
from memvault.system.claude import paths
from tests.support.fake_secrets import fake_token
from tests.support.people import Person

MONEY = "- Store every price as integer cents\n"
PNPM = "- Install packages with pnpm, never with npm\n"
DEPLOY = "- Deploys are frozen on Friday afternoons\n"
TOKEN = fake_token()


def outcomes(report):
    return sorted(
        (imported.outcome, imported.memory.text) for imported in report.memories if imported.outcome != "unchanged"
    )


def texts(project):
    return sorted(memory.text for memory in project.memories())


def commits(project, scope="team"):
    return project.store.vaults[scope].git.run("log", "--format=%s").splitlines()


def test_with_no_path_every_layer_goes_to_its_scope(project, write, checkout, cli):
    memory = paths.project_dir(checkout) / "memory"
    write(
        {
            "CLAUDE.md": f"{MONEY}\n@docs/style.md\n",
            "docs/style.md": "Lines are at most 100 characters.",
            ".claude/rules/api.md": '---\npaths:\n  - "api/**/*.{ts,js}"\n---\n# API\n- Validate every request body\n',
            "web/CLAUDE.md": "Components are written in Svelte.",
            "CLAUDE.local.md": "Always use my sandbox database.",
        },
        track=True,
    )
    write(
        {
            ".claude/rules/draft.md": "An idea that was never committed.",
            "~/.claude/CLAUDE.md": "- Always answer in Chinese please",
            memory
            / "MEMORY.md": "# Memory\n- [Redis](redis.md) — start it\n- [Gone](gone.md) — CI takes nine minutes\n",
            memory
            / "redis.md": "---\nname: redis\ndescription: Tests need Redis, see PR #88: start it\n---\nPort 6390.",
            memory
            / "terse.md": "---\nname: terse\ndescription: Be terse\nmetadata:\n  type: feedback\n---\nNo recaps.",
        }
    )
    found = {item["title"]: item for item in cli.json("import")}
    assert {
        title: (item["scope"], item["type"], item["paths"], item["source"]["file"]) for title, item in found.items()
    } == {
        "Store every price as integer cents": ("team", "fact", [], "CLAUDE.md"),
        "Lines are at most 100 characters": ("team", "fact", [], "docs/style.md"),
        "API: Validate every request body": ("team", "fact", ["api/**/*.{ts,js}"], ".claude/rules/api.md"),
        "Components are written in Svelte": ("team", "fact", ["web/**"], "web/CLAUDE.md"),
        "Always use my sandbox database": ("private", "preference", [], "CLAUDE.local.md"),
        "draft: An idea that was never committed": ("private", "decision", [], ".claude/rules/draft.md"),
        "Always answer in Chinese please": ("global", "preference", [], "user:CLAUDE.md"),
        "[Gone](gone.md) — CI takes nine minutes": ("private", "fact", [], "auto-memory:MEMORY.md"),
        "Tests need Redis, see PR #88: start it": ("private", "fact", [], "auto-memory:redis.md"),
        "Be terse": ("private", "preference", [], "auto-memory:terse.md"),
    }
    assert [len(commits(project, scope)) for scope in ("team", "private", "global")] == [2, 2, 2]
    assert not any(str(cli.folder) in file.read_text() for file in cli.home.rglob("memories/**/*.md"))
    assert {item["outcome"] for item in cli.json("import")} == {"unchanged"}
    assert outcomes(project.exchange.import_(checkout / ".claude", "CLAUDE.md", memory / "redis.md")) == []
    assert len(commits(project)) == 2


def test_a_second_run_brings_only_the_changes(project, write):
    write({"CLAUDE.md": MONEY + PNPM + DEPLOY}, track=True)
    ids = [imported.memory.id for imported in project.exchange.import_("CLAUDE.md").memories]
    project.update(ids[1], pinned=True)
    write({"CLAUDE.md": "- Logs are kept for thirty days\n" + PNPM.replace("npm\n", "npm or yarn\n") + MONEY})
    expected = [
        ("added", "Logs are kept for thirty days"),
        ("archived", "Deploys are frozen on Friday afternoons"),
        ("updated", "Install packages with pnpm, never with npm or yarn"),
    ]
    before = commits(project)
    assert outcomes(project.exchange.import_("CLAUDE.md", dry_run=True)) == expected
    assert commits(project) == before
    assert outcomes(project.exchange.import_("CLAUDE.md")) == expected
    assert commits(project)[0] == "Import 3 memories from CLAUDE.md"
    assert (project.get(ids[1]).pinned, project.get(ids[1]).title[-7:]) == (True, "or yarn")
    assert outcomes(project.exchange.import_("CLAUDE.md")) == []

    write({"CLAUDE.md": MONEY + DEPLOY})
    project.exchange.import_("CLAUDE.md")
    assert {memory.id for memory in project.memories()} == {ids[0], ids[2]}


def test_what_the_user_forgot_archived_or_reworded_stays_so(project, write):
    write({"CLAUDE.md": MONEY + PNPM + DEPLOY}, track=True)
    money, pnpm, deploy = (imported.memory.id for imported in project.exchange.import_("CLAUDE.md").memories)
    write({"CLAUDE.md": MONEY.replace("cents", "euro cents") + PNPM + DEPLOY})
    project.exchange.import_("CLAUDE.md")
    project.forget(money)
    project.update(pnpm, status="archived")
    project.update(deploy, body="Deploys are frozen on Friday afternoons, except hotfixes")
    assert outcomes(project.exchange.import_("CLAUDE.md")) == [("forgotten", "Store every price as integer euro cents")]
    assert texts(project) == ["Deploys are frozen on Friday afternoons, except hotfixes"]
    assert project.exchange.import_("CLAUDE.md", revive=True).count("added") == 1

    write({"CLAUDE.md": DEPLOY.replace("Friday", "Thursday")})
    project.exchange.import_("CLAUDE.md")
    assert texts(project) == ["Deploys are frozen on Thursday afternoons"]
    assert (project.get(deploy).status, project.get(deploy).body[-8:]) == ("superseded", "hotfixes")
    assert outcomes(project.exchange.import_("CLAUDE.md")) == []


def test_what_only_the_history_shows_to_be_forgotten_stays_out(project, write, store):
    write({"CLAUDE.md": MONEY + PNPM, "AGENTS.md": MONEY}, track=True)
    money, _ = (imported.memory for imported in project.exchange.import_("CLAUDE.md").memories)
    with store.vault("team").change("A teammate's forget") as change:
        change.remove(money.path, money.id)
    assert outcomes(project.exchange.import_("CLAUDE.md", "AGENTS.md")) == [("forgotten", money.text)] * 2


def test_edits_to_a_personal_file_never_reach_the_team(project, write):
    write({"CLAUDE.local.md": MONEY + PNPM})
    project.exchange.import_("CLAUDE.local.md", scope="team")
    before = commits(project)
    write({"CLAUDE.local.md": MONEY.replace("cents", "cents, says my boss")})
    assert [imported.memory.scope for imported in project.exchange.import_("CLAUDE.local.md").memories] == ["private"]
    assert commits(project) == before


def test_teammates_derive_the_same_ids_and_a_repeat_is_kept_once(project, write, checkout, tmp_path, person):
    write({"CLAUDE.md": MONEY + PNPM, "AGENTS.md": MONEY + PNPM}, track=True)
    project.exchange.import_()
    person.git(tmp_path, "clone", checkout, "clone")
    with Project.init(tmp_path / "clone", home=Person(tmp_path / "other", "Other").home) as theirs:
        theirs.exchange.import_()
        assert sorted(memory.id for memory in theirs.memories()) == sorted(memory.id for memory in project.memories())
    assert len(project.memories()) == 2


def test_colour_codes_change_nothing(project, write):
    write({"CLAUDE.md": "\x1b[32mRun the tests before every push.\x1b[0m\n"})
    project.exchange.import_()
    assert [memory.title for memory in project.memories()] == ["Run the tests before every push"]


def test_secrets_and_private_spans_are_left_out_and_the_source_is_untouched(project, write, checkout, cli):
    text = f"- The deploy bot's token is {TOKEN}\n- Staging is reset nightly <private>by Dana's laptop</private>\n"
    write({"CLAUDE.md": text, f"notes/{TOKEN}.md": f"---\ntoken: {TOKEN}\n---\nAbout the bot."})
    result = cli("import", "CLAUDE.md", "notes")
    assert "masked 1 secret from CLAUDE.md" in result.err
    saved = project.store.vaults["private"].git.run("log", "--patch") + result.out + result.err
    assert len(project.memories()) == 3
    assert TOKEN[4:].lower() not in saved.lower()
    assert "Dana" not in saved
    assert (checkout / "CLAUDE.md").read_text() == text


def test_nothing_in_a_checkout_leads_the_import_out_of_it(project, write, checkout):
    write({"~/diary/day.md": "A private thought.", "CLAUDE.md": f"{MONEY}\n@~/diary/day.md @.env\n", ".env": "A=b"})
    write({".claude/settings.json": json.dumps({"autoMemoryDirectory": "~/diary"}), "docs/a.md": "A public note."})
    diary = checkout.parents[1] / "diary"
    for name, target in {"docs/b.md": diary / "day.md", "docs/c": diary, ".claude/rules": diary}.items():
        (checkout / name).symlink_to(target)
    project.exchange.import_()
    assert sorted(skipped.file for skipped in project.exchange.import_(".").skipped) == ["b.md", "day.md"]
    for path in ("docs/b.md", "docs/c", "docs/c/day.md", ".claude/rules"):
        with pytest.raises(InvalidInputError, match="leaves its checkout"):
            project.exchange.import_(path)
    assert texts(project) == ["A public note.", "Store every price as integer cents", "shop"]


def test_a_folder_of_notes(project, write, checkout):
    notes = checkout.parents[1] / "My Vault"
    write(
        {
            notes / ".obsidian/app.json": "{}",
            notes / ".trash/old.md": "Thrown away.",
            notes / "Templates/daily.md": "{{date}}",
            notes / "empty.md": "",
            notes / "broken.md": "---\ntitle: never closed\n",
            notes
            / "Ops/Friday freeze.md": "\ufeff---\r\ntags: '#ops'\r\naliases: [冻结]\r\ndate: 2026-03-01\r\nid: 1\r\n"
            "owner:\r\n---\r\nNo deploys. See [[Coffee]].\r\n",
            notes / "coffee.MD": "---\ntitle: Coffee\ntype: note\npermalink: coffee\n---\n- [method] Pour over #brew\n",
        }
    )
    report = project.exchange.import_(notes)
    assert [skipped.file for skipped in report.skipped] == ["My Vault/broken.md"]
    coffee, freeze = sorted(project.memories(), key=lambda memory: memory.title)
    assert (freeze.title, freeze.body) == ("Friday freeze", "No deploys. See [[Coffee]].")
    assert (freeze.tags, freeze.keywords, freeze.created, freeze.scope) == (
        ("ops",),
        ("冻结",),
        "2026-03-01",
        "private",
    )
    assert coffee.extra == {"permalink": "coffee"}

    (notes / "Ops/Friday freeze.md").write_bytes(b"\xff\xfe")  # unreadable is not removed
    write({notes / "coffee.MD": "---\ntitle: Tea\npermalink: tea\n---\nNothing alike.\n"})
    assert outcomes(project.exchange.import_(notes)) == [("updated", "Tea\nNothing alike.")]
    assert project.get(coffee.id).extra == {"permalink": "tea"}
    (notes / "coffee.MD").rename(notes / "tea.md")
    (notes / "Ops/Friday freeze.md").unlink()
    project.exchange.import_(notes)
    assert [memory.id for memory in project.memories()] == [coffee.id]


def test_two_folders_with_one_name_do_not_archive_each_other(project, write, tmp_path):
    write({tmp_path / "a/notes/x.md": "The first note.", tmp_path / "b/notes/x.md": "Another matter."})
    for folder in "aba":
        project.exchange.import_(tmp_path / folder / "notes")
    assert texts(project) == ["Another matter.", "The first note."]


def test_decision_records_keep_their_status_and_supersession(project, write, checkout):
    records = {
        "0001-mysql.md": "# 1. MySQL\n\nDate: 2024-01-05\n\n## Status\n\nSuperceded by [2. Mongo](0002-mongo.md)",
        "0002-mongo.md": "# Mongo\n\n* Status: accepted\n\nx",
        "0003-postgres.md": "---\nstatus: Accepted, supersedes ADR-0002\n---\n# Postgres\nx",
        "0004-soap.md": "# SOAP\n\n**Status:** Deprecated\n",
        "0005-graphql.md": "# GraphQL\n\n| Status | Rejected |\n|-|-|\n\nSupersedes: 3",
        "0006-sqlite.md": "# SQLite\n\n## Status\nProposed\n\nSupersedes [3](0003-postgres.md)",
        "0007-lost.md": "---\nstatus: superseded by ADR-0099\n---\n# Lost\nx",
        "0008-queue.md": "# 队列\n\n## 状态\n\n已被 ADR-9 取代",
        "0009-kafka.md": "# Kafka\n\n状态：已接受",
        "0010-rest.md": "# REST\n\nStatus\n------\nAccepted. Partially superseded by ADR-9\n\nIdeas\n---\nObsolete",
        "0011-both.md": "# Both\n\nStatus: Accepted\nSuperseded by: none\nSupersedes: N/A",
        "README.md": "# Index",
        "template.md": "# Title\n\n## Status\n{status}",
    }
    write({f"docs/adr/{name}": text for name, text in records.items()}, track=True)
    project.exchange.import_("docs/adr")
    found = {memory.title: memory for memory in project.memories(EVERYTHING)}
    assert {title: memory.status for title, memory in found.items()} == {
        "1. MySQL": "superseded",
        "Mongo": "superseded",
        "Postgres": "active",
        "SOAP": "archived",
        "GraphQL": "archived",
        "Proposed: SQLite": "active",
        "Lost": "archived",
        "队列": "superseded",
        "Kafka": "active",
        "REST": "active",
        "Both": "active",
    }
    assert found["Postgres"].supersedes == (found["Mongo"].id, found["1. MySQL"].id)
    assert {(memory.type, memory.scope) for memory in found.values()} == {("decision", "team")}
    assert (found["1. MySQL"].created, found["SOAP"].extra["adr_status"]) == ("2024-01-05", "Deprecated")

    assert outcomes(project.exchange.import_("docs/adr/0003-postgres.md", "docs/adr/0001-mysql.md")) == []
    write({"docs/adr/0006-sqlite.md": records["0006-sqlite.md"].replace("Proposed", "Accepted")})
    assert project.exchange.import_("docs/adr/0006-sqlite.md").count("updated") == 1
    assert project.get(found["Postgres"].id).status == "superseded"
    write({"docs/adr/0006-sqlite.md": records["0006-sqlite.md"].replace("Proposed", "Rejected")})
    (checkout / "docs/adr/0008-queue.md").rename(checkout / "docs/adr/0008-rabbit.md")
    project.exchange.import_("docs/adr")
    assert [project.get(found[title].id).status for title in ("队列", "Postgres")] == ["superseded", "active"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("missing.md", None, "does not exist"),
        ("a.png", b"\x89PNG", "neither Markdown nor an export"),
        ("CLAUDE.md", "规则".encode("gbk"), "UTF-8"),
        ("big.md", b"x" * 1_000_001, "split it"),
        ("package.json", b'{"name": "shop"}', "no `body`"),
        ("cut.jsonl", b'{"body": "one"}\n{"body": "tw', "line 2"),
        ("odd.json", b'[{"body": "one"}, {"body": 3}]', "memory 2"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_named_and_writes_nothing(project, checkout, write, name, content, cause):
    write({"good.md": "A good note."})
    if content is not None:
        (checkout / name).write_bytes(content)
    with pytest.raises(InvalidInputError, match=cause):
        project.exchange.import_("good.md", name)
    assert project.memories() == []


def test_what_the_layers_say_is_not_injected_again(project, write, checkout, cli):
    write({"CLAUDE.md": f"# Shop\n## Backend\n### 1. Never\n{MONEY}{PNPM}\n## Commands\n- `make a`\n- `make b`\n"})
    project.exchange.import_("CLAUDE.md")
    assert cli.hook("SessionStart") == ""
    (checkout / "CLAUDE.md").unlink()
    assert "Backend / Never: Store every price" in cli.hook("SessionStart")


def test_every_rule_of_a_long_file_keeps_its_id_when_all_are_edited(project, checkout):
    def ids(verb):
        rules = (f"- The service s{number} always {verb} to queue q{number}\n" for number in range(100))
        (checkout / "CLAUDE.md").write_text("".join(rules))
        return [imported.memory.id for imported in project.exchange.import_(checkout / "CLAUDE.md").memories]

    assert ids("writes") == ids("publishes")


def test_rules_of_cursor_and_copilot_get_the_paths_that_they_apply_to(project, write, cli):
    rules = {
        ".cursor/rules/a.mdc": ("globs: *.tsx, src/**/*.{js,ts}\nalwaysApply: false", ("*.tsx", "src/**/*.{js,ts}")),
        ".cursor/rules/b.mdc": ("description:\nglobs: *.tsx\nalwaysApply: true", ()),
        ".cursor/rules/deep/c.mdc": ('globs:\n  - "*.py"\n  - *.pyi', ("*.py", "*.pyi")),
        ".cursor/rules/d.mdc": ('globs: ["**/*"]', ()),
        ".cursor/rules/twice.mdc": ("globs:\nalwaysApply: false\n---\n---\nglobs: *.go", ("*.go",)),
        "web/.cursor/rules/e.mdc": ("globs: *.css,web/app/**", ("web/**/*.css", "web/app/**")),
        "web/.cursor/rules/f.mdc": ("alwaysApply: true", ("web/**",)),
        ".github/instructions/g.instructions.md": ("applyTo: '**/*.py,**/*.pyi'", ("**/*.py", "**/*.pyi")),
        ".github/instructions/h.instructions.md": ('applyTo: "**"', ()),
    }
    plain = {".cursorrules": (), "api/.cursorrules": ("api/**",), ".github/copilot-instructions.md": ()}
    write({name: f"---\n{header}\n---\n- This is the rule of {name}" for name, (header, _) in rules.items()})
    write({name: f"- This is the rule of {name}" for name in plain} | {".github/PULL_REQUEST_TEMPLATE.md": "Why?"})
    assert ".cursor/rules .github/instructions .cursorrules" in cli("import", code=1).err
    project.exchange.import_(".")
    found = {memory.source["file"]: memory.paths for memory in project.memories()}
    assert found == {name: paths for name, (_, paths) in rules.items()} | plain | {"README.md": ()}
    assert outcomes(project.exchange.import_(".cursorrules", ".cursor/rules", ".github/instructions")) == []


def test_a_rule_without_a_title_is_led_by_its_description_or_its_name(project, write):
    write(
        {".cursor/rules/x.mdc": f"---\ndescription: What we gave up\n---\n{MONEY}", ".claude/rules/02-never.md": PNPM}
    )
    project.exchange.import_(".cursor/rules", ".claude/rules")
    assert texts(project) == [f"What we gave up: {MONEY[2:-1]}", f"never: {PNPM[2:-1]}"]


def test_no_text_is_left_out_without_a_word(project, write, cli):
    write(
        {
            "~/notes/Staging database.md": "---\nowner: Dana\nports: [5433, 5434]\ntags: [ops]\n---\n",
            "~/notes/MEMORY.md": "- [Setup](tests.md) — never use the shared stack\n- [Again](tests.md): with pytest",
            "~/notes/tests.md": "---\ndescription: Test setup\n---\nTests run with pytest.",
            "~/notes/chat.html": "<html></html>",
            "~/notes/plan.pdf": "%PDF",
            "~/notes/templates/day.md": "{{date}}",
        }
    )
    said = cli("import", "~/notes").err
    assert texts(project) == [
        "Staging database\n- owner: Dana\n- ports: 5433, 5434",
        "Test setup\nTests run with pytest.\n\nnever use the shared stack",
    ]
    for words in ("chat.html: conversations go to `memvault ingest`", "plan.pdf: not Markdown", "Left out templates"):
        assert words in said
    assert outcomes(project.exchange.import_("~/notes/tests.md")) == []
    with pytest.raises(InvalidInputError, match="memvault ingest"):
        project.exchange.import_("~/notes/chat.html")


def test_skipped_files_are_neither_read_nor_archived(project, write, checkout):
    write({"notes/a.md": "The first note."})
    project.exchange.import_("notes")
    write({"notes/a.md": "Written in a pause.", "notes/b.md": "Kept.", "notes/MEMORY.md": "- [b](b.md) in a pause"})
    report = project.exchange.import_("notes", skip=[checkout / "notes/a.md", checkout / "notes/MEMORY.md"])
    assert (texts(project), report.skipped) == (["Kept.", "The first note."], [])


def test_an_import_never_sets_stop(project, write):
    text = "---\ncommands: [git push]\nstop: true\n---\nAsk {} first."
    write({"note.md": text.format("Ann"), "~/vault/memvault.toml": "", "~/vault/memories/a.md": text.format("Bob")})
    write({"all.jsonl": json.dumps({"body": "Ask Cy first.", "commands": ["git push"], "stop": True})})
    project.exchange.import_("note.md", "~/vault", "all.jsonl")
    assert [(memory.commands, memory.stop) for memory in project.memories()] == [(("git push",), False)] * 3


def test_a_forgotten_rule_stays_out_when_its_file_gains_a_title(project, write):
    write({"CLAUDE.md": f"## Money\n{MONEY}{PNPM}"})
    money, pnpm = (imported.memory.id for imported in project.exchange.import_("CLAUDE.md").memories)
    project.forget(money)
    write({"CLAUDE.md": f"# How we build and run the shop in all of our regions\n## Money\n{MONEY}{PNPM}"})
    project.exchange.import_("CLAUDE.md")
    assert [memory.id for memory in project.memories()] == [pnpm]


@pytest.mark.parametrize("name", ["CLAUDE.md", ".cursor/rules/style.mdc"])
def test_comments_that_are_left_out_are_named(project, write, name):
    comments = "<!-- Only for the\nlegacy/ folder -->\n- Use tabs in every file\n\n<!-- - Never rebase -->\n"
    write({name: f"---\ndescription: Style\n---\n{comments}\n```html\n<!-- an example -->\n```\n"})
    report = project.exchange.import_(name)
    quoted = [left.file.split('"')[1] for left in report.left_out]
    assert quoted == ["Only for the legacy/ folder", "- Never rebase"]
    assert not any("rebase" in memory.text for memory in project.memories())
