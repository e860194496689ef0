"""Clones of one team vault work at random, then sync until they are quiet.

    python -m benchmarks.team_simulation [--seed N] [--clones 5] [--steps 500]

On the remote, reviewers squash pull requests and take memories out of them, forced pushes drop commits, and the
default branch is renamed. Every write carries a word of its own. An edit is lost if its word is missing at the end
although nobody who could see it changed or removed it. The exit status is 1 if anything is lost, leaked, broken or
different between clones.
"""

import argparse
import json
import random
import re
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from memvault import Project
from memvault.index.filter import EVERYTHING
from memvault.system.git import Git

WEIGHTS = {"add": 14, "paragraph": 16, "append": 6, "title": 5, "tag": 9, "by_hand": 6, "move": 2}
WEIGHTS |= {"supersede": 8, "forget": 7, "resolve": 3, "sync": 24}
WEIGHTS |= {"pull_request": 2, "forced_push": 2, "rename_branch": 1}
WITHOUT_A_MEMORY = ("sync", "resolve", "pull_request", "forced_push", "rename_branch")
WORD = re.compile(r"\bw\d{5}\b")


class Simulation:
    """Most changes go to the few newest memories, so that clones often change the same one."""

    def __init__(self, folder, seed, clones):
        self.random = random.Random(seed)
        self.remote = Git(folder / "remote.git")
        self.remote.folder.mkdir(parents=True)
        self.remote.run("init", "--quiet", "--bare")
        self.clones = [self._join(folder / f"clone{number}") for number in range(clones)]
        self.written, self.retired = set(), set()
        self.order = {}  # ids by age, since they are random and times are too coarse
        self.forgotten, self.kept = set(), set()
        self.unpushed = {}  # the clone of each word that has never left it
        self.project = None  # whose step it is
        self.never_to_leave = set()
        self.counts = Counter()
        self.disagreements = {}

    def _join(self, folder):
        (folder / "code").mkdir(parents=True)
        project = Project.init(folder / "code", home=folder / "home")
        project.store.vault("team").git.run("config", "user.name", folder.name)
        project = Project.open(folder / "code", home=folder / "home")
        project.team.join(str(self.remote.folder))
        return project

    def word(self):
        self.written.add(word := f"w{len(self.written):05}")
        self.unpushed[word] = self.project
        return word

    def step(self):
        project = self.project = self.random.choice(self.clones)
        action = self.random.choices(list(WEIGHTS), list(WEIGHTS.values()))[0]
        memories = sorted(project.memories(), key=lambda memory: (self.order.get(memory.id, -1), memory.text))
        if action in WITHOUT_A_MEMORY:
            getattr(self, action)(project)
        elif action == "add" or not memories:
            action = "add"
            self.add(project)
        else:
            getattr(self, action)(
                project, self.random.choice(memories[-4:] if self.random.random() < 0.8 else memories)
            )
        self.counts[action] += 1

    def add(self, project, **keys):
        body = "\n\n".join(f"Point {self.word()}." for _ in range(3))
        memory = project.add(body, title=f"Title {self.word()}", type="decision", tags=[self.word()], **keys)
        self.order[memory.id] = len(self.order)
        return memory

    def paragraph(self, project, memory):
        parts = memory.body.split("\n\n")
        place = self.random.randrange(len(parts))
        self.retired.update(WORD.findall(parts[place]))
        parts[place] = f"Point {self.word()}."
        project.update(memory.id, body="\n\n".join(parts))

    def append(self, project, memory):
        project.update(memory.id, body=f"{memory.body}\n\n另外 {self.word()} 也要注意。")

    def title(self, project, memory):
        self.retired.update(WORD.findall(memory.title))
        project.update(memory.id, title=f"Title {self.word()}")

    def tag(self, project, memory):
        dropped = self.random.random() < 0.3
        self.retired.update(memory.tags[:dropped])
        project.update(memory.id, tags=[*memory.tags[dropped:], self.word()])

    def by_hand(self, project, memory):
        line = f"# {self.word()}" if self.random.random() < 0.5 else f"key{len(self.written)}: {self.word()}"
        file = Path(memory.file)
        file.write_text(file.read_text(encoding="utf-8").replace("\n---\n", f"\n{line}\n---\n", 1), encoding="utf-8")

    def move(self, project, memory):
        folder = project.store.paths["team"] / "memories" / self.random.choice(["billing", "支付"])
        folder.mkdir(exist_ok=True)
        Path(memory.file).rename(folder / Path(memory.file).name)

    def supersede(self, project, memory):
        self.add(project, supersedes=[memory.id])

    def forget(self, project, memory):
        self.retire(memory)
        project.forget(memory.id)

    def retire(self, memory):
        self.retired.update(WORD.findall(Path(memory.file).read_text(encoding="utf-8")))
        self.forgotten.add(memory.id)

    def pull_request(self, project):
        """Two memories are proposed. The reviewer takes one out, on the branch or while squashing it."""
        self.sync(project)
        _, refused = self.add(project), self.add(project)
        branch = f"request-{len(self.written)}"
        self.sync(project, branch=branch)
        self.retire(refused)
        index = {"GIT_INDEX_FILE": str(self.remote.folder / "index")}
        self.remote.run("read-tree", branch, env=index)
        self.remote.run("update-index", "--index-info", stdin=f"0 {'0' * 40}\t{refused.path}\n", env=index)
        tree = self.remote.run("write-tree", env=index)
        identity = ("-c", "user.name=Reviewer", "-c", "user.email=reviewer@example.com")
        for ref in ("HEAD", f"refs/heads/{branch}")[: self.random.randint(1, 2)]:
            self.remote.run("update-ref", ref, self.remote.run(*identity, "commit-tree", "-p", ref, "-mReview", tree))
        if self.random.random() < 0.5:
            self.remote.run("branch", "-D", branch)

    def forced_push(self, project):
        """A memory is published, a teammate takes it in, and the remote's branch is set back."""
        self.sync(project)
        before = self.remote.run("rev-parse", "HEAD")
        memory = self.add(project)
        self.sync(project)
        self.random.choice(self.clones).team.sync(False)
        self.retire(memory)
        self.remote.run("update-ref", "HEAD", before)

    def rename_branch(self, project):
        self.sync(project)
        self.remote.run("branch", "--move", f"trunk-{self.counts.total()}")

    def resolve(self, project):
        conflicts = sorted(project.team.conflicts(), key=lambda conflict: conflict.sides[0].text)
        if not conflicts:
            return
        sides = sorted(self.random.choice(conflicts).sides, key=lambda side: WORD.findall(side.text))
        before = self.words_in(project)
        self.kept.update(side.id for side in sides)
        project.team.resolve(self.random.choice(sides).id, both=self.random.random() < 0.3)
        self.retired |= before - self.words_in(project)

    def sync(self, project, branch=None):
        own = {word for word, owner in self.unpushed.items() if owner is project}
        self.never_to_leave |= own - self.words_in(project)
        self.unpushed = {word: owner for word, owner in self.unpushed.items() if word not in own}
        (result,) = project.team.sync(True, branch=branch)
        self.disagreements |= {frozenset(conflict.ids): conflict.kind for conflict in project.team.conflicts()}
        return result

    def words_in(self, project):
        files = project.store.paths["team"].glob("memories/**/*.md")
        return {word for file in files for word in WORD.findall(file.read_text(encoding="utf-8"))}

    def outcome(self):
        """Sync everyone twice, then look. Every fault should be 0."""
        for project in self.clones * 2:
            self.sync(project)
        restless = [result for result in map(self.sync, self.clones) if result.outgoing or result.incoming.changes]
        vaults = [project.store.vault("team").git for project in self.clones]
        history = self.remote.run("log", "--all", "--patch", "-m")
        first = self.clones[0]
        in_dispute = {id for conflict in first.team.conflicts() for id in conflict.ids}
        present = {memory.id for memory in first.memories(EVERYTHING) if memory.status != "superseded"}
        faults = {
            "differing trees": len({git.run("rev-parse", "HEAD^{tree}") for git in (*vaults, self.remote)}) - 1,
            "unclean work trees": sum(bool(git.run("status", "--porcelain")) for git in vaults),
            "clones that a further sync changed": len(restless),
            "lost edits": len(self.written - self.retired - self.words_in(first)),
            "forgotten memories back undisputed": len(self.forgotten & present - in_dispute - self.kept),
            "words of drafts on the remote": len(self.never_to_leave & set(WORD.findall(history))),
            "branches that split the team": len(re.findall("trunk|main|master", self.remote.run("branch"))) - 1,
            "conflict markers ever committed": len(re.findall(r"(?m)^\+<{7}", history)),
            "unreadable files or shared ids": len(first.problems()),
        }
        return {
            "steps": dict(self.counts),
            "edits checked": len(self.written - self.retired),
            "disagreements": dict(Counter(self.disagreements.values())),
            "faults": faults,
        }


def simulate(folder, seed, clones, steps):
    """Run one simulation in `folder`, and give its figures."""
    simulation = Simulation(folder, seed, clones)
    for _ in range(steps):
        simulation.step()
    return simulation.outcome()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--clones", type=int, default=5)
    parser.add_argument("--steps", type=int, default=500)
    options = parser.parse_args()
    started = time.monotonic()
    with tempfile.TemporaryDirectory() as folder:
        outcome = simulate(Path(folder), options.seed, options.clones, options.steps)
    print(json.dumps({"seed": options.seed, **outcome, "seconds": round(time.monotonic() - started)}, indent=1))
    sys.exit(any(outcome["faults"].values()))


if __name__ == "__main__":
    main()
