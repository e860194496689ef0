"""Check what memories say of each other: `supersedes` and links."""

import posixpath
import re
from collections.abc import Container, Iterator, Mapping, Sequence
from functools import cache, partial
from graphlib import CycleError, TopologicalSorter
from urllib.parse import unquote

from memvault.index.filter import EVERYTHING
from memvault.memory.links import WIKI_LINK, by_name, name_key, reachable
from memvault.memory.record import SCOPES, Memory
from memvault.system.home import MEMORIES
from memvault.text import one_line
from memvault.text.markdown import without_code_blocks
from memvault.upkeep.lint.finding import Finding, about, extend
from memvault.vault.history.commits import read_commits
from memvault.vault.history.purged import purged_at
from memvault.vault.layout import ID_TRAILER
from memvault.vault.store import Store

_CODE_SPAN = re.compile(r"`[^`\n]*`")
# Not an embedded picture, a shell test or an index such as rows[[0, 1]].
_WIKI_LINK = re.compile(rf"(?=\[\[)(?<![!\\\])A-Za-z0-9_])(?!\[\[[\s\d\"':]+[-,\s\]]|\[\[[\s\"':]){WIKI_LINK}")
_FILE_LINK = re.compile(r"\]\((?![/~])([^()\s:#]{1,300}\.md)(?:#[^()\s]{0,200})?\)", re.IGNORECASE)
_NAMED_IN_A_CYCLE = 10


def chains(store: Store, memories: Sequence[Memory]) -> Iterator[Finding]:
    """Cycles of `supersedes`, ids in it that never were a memory, and chains that skip a link."""
    by_id = {memory.id: memory for memory in memories}
    in_cycles: set[str] = set()
    for cycle in _cycles(by_id):
        in_cycles.update(cycle)
        advice = "these supersede each other in a circle: remove `supersedes` from the older, with `memvault edit`"
        yield about("supersede-cycle", [by_id[id] for id in cycle[:_NAMED_IN_A_CYCLE]], advice)
    dangling = {id for memory in memories for id in memory.supersedes} - by_id.keys()
    dangling -= {memory.id for memory in store.catalogue.with_ids(dangling)}  # in a vault that is only read
    unknown = dangling - _once_known(store) if dangling else dangling
    for memory in memories:
        lost = [id for id in memory.supersedes if id in unknown]
        if lost and memory.scope != "global":  # a global memory may replace one of another project
            advice = "run `memvault sync` in case it is yet to arrive, or correct the id"
            yield about("broken-supersedes", [memory], f"it supersedes {_some(lost)}, which no memory has: {advice}")
        if memory.id in memory.supersedes:
            yield about("supersede-cycle", [memory], "it supersedes itself", partial(extend, memory=memory))
        if memory.supersedes and memory.status != "superseded":
            chain = reachable([memory.id], lambda id: filter(by_id.__contains__, by_id[id].supersedes))[1:]
            skipped = [id for id in chain if id not in memory.supersedes and _may_name(memory, by_id[id])]
            if skipped and in_cycles.isdisjoint(chain):
                risk = "which would return if the one between were forgotten"
                message = f"its `supersedes` lacks {_some(skipped)}, {risk}"
                yield about("incomplete-chain", [memory], message, partial(extend, memory=memory, supersedes=skipped))


def broken_links(active: Sequence[Memory], everything: Sequence[Memory], store: Store) -> Iterator[Finding]:
    """Links to nothing, and the team's links to what only this user has."""
    scope_of = {memory.id: memory.scope for memory in everything}
    paths = {(memory.scope, memory.path) for memory in everything}

    @cache
    def names(scope: str) -> Container[str]:
        return by_name(store.memories(EVERYTHING._replace(scopes=(scope,))))

    def scopes_with(name: str) -> list[str]:
        """Most links give an id, and then no memory's other names need to be worked out."""
        if name in scope_of:
            return [scope_of[name]]
        return [scope for scope in (*store.read_only, *SCOPES) if name_key(name) in names(scope)]

    for memory in (memory for memory in active if "[[" in memory.body or "](" in memory.body):
        prose = _CODE_SPAN.sub("", without_code_blocks(memory.body))
        for name in dict.fromkeys(link[1].rstrip("\\") for link in _WIKI_LINK.finditer(prose)):
            if not (scopes := scopes_with(name)):
                yield about("broken-link", [memory], f"[[{name}]] is no memory's id, title or file name: correct it")
            elif memory.scope == "team" and {"private", "global"}.issuperset(scopes):
                message = f"[[{name}]] is {scopes[0]}, so teammates can't follow it: share it"
                yield about("broken-link", [memory], message)
        for link in dict.fromkeys(_FILE_LINK.findall(prose)):
            target = posixpath.normpath(posixpath.join(posixpath.dirname(memory.path), unquote(link)))
            # A path with a folder that holds no memory is more likely a file of the project.
            is_ours = target.startswith(f"{MEMORIES}/") and (link.startswith(".") or "/" not in link)
            if is_ours and (memory.scope, target) not in paths and not posixpath.basename(link)[:-3].isupper():
                yield about("broken-link", [memory], f"it links to {link}, which isn't in the vault: correct it")


def _cycles(by_id: Mapping[str, Memory]) -> Iterator[list[str]]:
    graph = {id: [old for old in memory.supersedes if old != id] for id, memory in by_id.items() if memory.supersedes}
    while True:
        try:
            return TopologicalSorter(graph).prepare()
        except CycleError as error:
            cycle = error.args[1][1:]
            for id in cycle:
                del graph[id]
            yield cycle


def _may_name(memory: Memory, older: Memory) -> bool:
    """Whether a repair may add `older` to a memory's `supersedes`. The team's mustn't gain a private id."""
    return memory.scope in ("private", older.scope)


def _once_known(store: Store) -> set[str]:
    """The ids in the vaults' histories. To supersede a memory that was since forgotten or purged is no fault."""
    vaults = [vault for vault in store.vaults.values() if vault.exists()]
    commits = [commit for vault in vaults for commit in read_commits(vault.git, "--ignore-missing", "HEAD")]
    named = {value for commit in commits for key, value in commit.trailers if key == ID_TRAILER}
    named.update(*map(purged_at, vaults))
    paths = (change.path for commit in commits for change in commit.changes if change.is_memory)
    return named | {path[:-3].rpartition("-")[2] for path in paths}


def _some(ids: Sequence[str]) -> str:
    return one_line(", ".join(ids), 80)
