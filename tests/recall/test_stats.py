from memvault.recall.conversation import Conversation
from memvault.text import count_tokens


def test_stats_tell_what_was_recalled_repeated_and_never_used(cli, project, store, say):
    habit = project.add("Open pull requests as drafts", type="preference")
    push = project.add("Tags are signed", commands=["git push"])
    idle = project.add("Renew the licence", errors=["licence expired"])
    store.usage.seen([habit.id])
    texts = [say("SessionStart"), say("SessionStart", source="compact"), say("SubagentStart", agent_id="a")]
    texts += [say("PreToolUse", session_id="two", tool_input={"command": "git push"})]
    stats = cli.json("stats")
    assert (stats["conversations"], stats["tokens"]) == (2, sum(map(count_tokens, texts)))
    moments = {one["id"]: one["moments"] for one in stats["recalled"]}
    assert moments == {habit.id: {"start": 2, "subagent": 1}, push.id: {"command": 1}}
    assert [[one["id"] for one in stats[key]] for key in ("repeated", "unused")] == [[habit.id], [idle.id]]
    assert "Renew the licence" in cli("stats").out.partition("Never used")[2]
    assert [(told.moment, told.reason, memory.id) for told, memory in project.recall.told("two")] == [
        ("command", "git push", push.id)
    ]


def test_stats_of_a_new_project(cli, project):
    assert "Nothing was recalled" in cli("stats").out


def test_notes_of_the_released_version_and_torn_lines_are_read(project, store):
    whole, line, new = (project.add(text) for text in ("Alpha one", "Beta two", "Gamma three"))
    (store.state / "conversations").mkdir(parents=True)
    (store.state / "conversations/one").write_text(f'{whole.id} ~{line.id}\n["m12\n{{"ti\n')
    conversation = Conversation(store.state, "one")
    assert conversation.unheard([whole, line, new]) == [new]
    assert conversation.unheard([whole, line, new], fuller=True) == [line, new]
    assert conversation.handed_on() == []
