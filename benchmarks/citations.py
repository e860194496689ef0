"""Replay a repository's history: cite random lines at old commits, then verify them at the last one.

    python -m benchmarks.citations REPOSITORY [--citations 200] [--seed 0] [--timed 1000]

The truth comes from `git diff`, with no code of the verifier's. Lines that the diff leaves alone are intact. Lines that
it touches are intact only if a regular expression finds their characters again among lines that it adds or rewrites.
The citations are verified in a shallow clone, which has none of the cited commits.
"""

import argparse
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

from memvault.memory.citations import Verifier, make_cite
from memvault.memory.codec import file_name, render
from memvault.memory.record import Cite, Memory, new_id
from memvault.system.files import COMMAND, write_atomic
from memvault.system.git import Git

OLD_COMMITS = 10
LONGEST_CITATION = 15  # lines
HUNK = re.compile(r"@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")


class Sample(NamedTuple):
    """A citation, and what really became of its lines: "untouched", "shifted", "relocated" or "changed"."""

    cite: Cite
    truth: str


class Diff:
    """What git says happened between an old commit and the files in `latest`."""

    def __init__(self, git: Git, old: str, new: str, latest: Path) -> None:
        self.hunks: dict[str, list[tuple[int, int, int]]] = defaultdict(list)  # first line, removed, added
        self.new_paths: dict[str, str] = {}
        self.written: dict[str, set[int]] = defaultdict(set)
        old_path = new_path = ""
        # Other markers keep content from being read as a header.
        markers = ("--output-indicator-old=<", "--output-indicator-new=>")
        for line in git.run("diff", "-U0", "-M", "--no-prefix", *markers, old, new).split("\n"):
            if line.startswith(("--- ", "rename from ")):
                old_path = line.removeprefix("--- ").removeprefix("rename from ").rstrip("\t")
            elif line.startswith(("+++ ", "rename to ")):
                new_path = self.new_paths[old_path] = line.removeprefix("+++ ").removeprefix("rename to ").rstrip("\t")
            elif hunk := HUNK.match(line):
                first, removed, at, added = (int(number or 1) for number in hunk.groups())
                self.hunks[old_path].append((first, removed, added))
                self.written[new_path].update(range(at, at + added) if added else [at])
        self.texts = {path: text_of(latest / path) for path in self.written if path != "/dev/null"}

    def truth(self, path: str, first: int, last: int, text: str) -> str:
        """What became of some old lines."""
        shift = 0
        for start, removed, added in self.hunks[path]:
            if (start <= last and start + removed > first) if removed else (first <= start < last):
                return "relocated" if self._was_written(text) else "changed"
            if start + max(removed - 1, 0) < first:
                shift += added - removed
        return "shifted" if shift or self.new_paths.get(path, path) != path else "untouched"

    def _was_written(self, text: str) -> bool:
        characters = r"\s*".join(map(re.escape, "".join(text.split())))
        pattern = re.compile(rf"^[ \t]*{characters}[ \t]*$", re.MULTILINE)
        word = max(re.findall(r"\w+", text))
        for path, content in self.texts.items():
            for match in pattern.finditer(content) if word in content else ():
                first, last = (content.count("\n", 0, at) + 1 for at in match.span())
                if self.written[path].intersection(range(first, last + 1)):
                    return True
        return False


def text_of(file: Path) -> str:
    """A text file's content; empty for anything else."""
    if file.is_symlink() or not file.is_file() or file.stat().st_size > 500_000:
        return ""
    text = file.read_text(encoding="utf-8-sig", errors="replace")
    return "" if "\0" in text else text


def sample(work: Path, diff: Diff, count: int, rng: random.Random) -> list[Sample]:
    """Cite random runs of lines in the checked-out commit, in files that changed since. Every line is as likely."""
    files = {path: text_of(work / path).split("\n") for path in diff.new_paths if path != "/dev/null"}
    starts = [(path, at) for path, lines in files.items() for at, line in enumerate(lines) if re.search(r"\w", line)]
    samples = []
    for path, at in rng.choices(starts, k=count) if starts else ():
        text = "\n".join(files[path][at : at + rng.randint(1, LONGEST_CITATION)]).rstrip()
        first, last = at + 1, at + 1 + text.count("\n")
        samples.append(Sample(make_cite(work, f"{path}:{first}-{last}"), diff.truth(path, first, last, text)))
    return samples


def replay(repository: Path, scratch: Path, count: int, seed: int) -> list[Sample]:
    """Citations from commits spread over the history. Leaves the last commit in `scratch/latest`."""
    work, latest = scratch / "work", scratch / "latest"
    Git(scratch).run("clone", "--quiet", repository.resolve().as_uri(), str(work))
    Git(scratch).run("clone", "--quiet", "--depth=1", work.as_uri(), str(latest))
    git, rng = Git(work), random.Random(seed)
    head, *older = git.run("rev-list", "--first-parent", "HEAD").split()
    commits = older[:: -max(1, len(older) // OLD_COMMITS)]
    samples: list[Sample] = []
    for position, commit in enumerate(commits):
        git.run("checkout", "--quiet", commit)
        share = (count - len(samples)) // (len(commits) - position)
        samples += sample(work, Diff(git, commit, head, latest), share, rng)
    return samples


def report_accuracy(samples: list[Sample], latest: Path) -> None:
    """Print how often each kind of citation was flagged, and each disagreement."""
    checks = Verifier(latest).check_all([sample.cite for sample in samples])
    total = Counter(sample.truth for sample in samples)
    flagged = Counter(sample.truth for sample, check in zip(samples, checks, strict=True) if not check.holds)
    for truth in ("changed", "relocated", "shifted", "untouched"):
        print(f"{truth:10} {flagged[truth]:4} of {total[truth]:4} flagged")
    for (cite, truth), check in zip(samples, checks, strict=True):
        if check.holds == (truth == "changed"):
            print(f"  {cite.commit} {cite.path}:{cite.lines} is {truth}, but reads {check.state} {check.path}")


def report_time(cites: list[Cite], scratch: Path) -> None:
    """Print the whole-process time of `verify`, and the cost of the check that hooks make."""
    vault, latest = scratch / "vault", scratch / "latest"
    write_atomic(vault / "memvault.toml", "format = 1\n")
    for cite in cites:
        memory = Memory(new_id(), title=f"About {cite.path}", body="Something true of this code.", cites=(cite,))
        write_atomic(vault / file_name(memory), render(memory), durable=False)
    environment = os.environ | {"MEMVAULT_HOME": str(scratch / "home")}

    def seconds(*command: str) -> float:
        start = time.perf_counter()
        done = subprocess.run(command, cwd=latest, env=environment, capture_output=True, check=False)
        if command[-1] == "--json" and not done.stdout.startswith(b"["):
            sys.exit(done.stderr.decode())
        return time.perf_counter() - start

    unit = min(seconds(sys.executable, "-c", "pass") for _ in range(10))
    verify = min(seconds(*COMMAND, "verify", "--vault", str(vault), "--json") for _ in range(5))
    print(f"verify     {verify * 1000:.0f} ms for {len(cites)} citations, {verify / unit:.0f} U (best of 5)")
    start = time.process_time()
    held = sum(Verifier(latest).still_there(cite) for cite in cites)
    each = (time.process_time() - start) / len(cites) * 1000
    print(f"hook check {each:.2f} ms each, with {len(cites) - held} no longer in their file")


def main() -> None:
    """Run the benchmark."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--citations", type=int, default=200)
    parser.add_argument("--timed", type=int, default=1000, help="citations in the timed run; 0 skips it")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        samples = replay(options.repository, scratch, max(options.citations, options.timed), options.seed)
        if not samples:
            sys.exit("No text file changed in this history: give a repository with more commits.")
        scored = random.Random(options.seed).sample(samples, min(options.citations, len(samples)))
        report_accuracy(scored, scratch / "latest")
        if options.timed:
            report_time([sample.cite for sample in samples[: options.timed]], scratch)


if __name__ == "__main__":
    main()
