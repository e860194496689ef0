"""Time and size of `memvault site build`, against stock Material on the same files.

    python -m benchmarks.site_build [--sizes 1000 10000] [--stock] [--corpus corpus.jsonl]

Each vault has a commit for every memory and for every edit (one memory in five), with tags, links and supersede chains.
"""

import argparse
import itertools
import json
import os
import random
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from memvault import files
from memvault.memory import codec
from memvault.memory.record import TYPES, Memory, derived_id, now
from memvault.vault import Vault

SPAN_SECONDS = 365 * 86_400


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.wall:6.2f} s wall {self.cpu:6.2f} s CPU {self.megabytes:7.1f} MB"


def made_up_texts(chance: random.Random) -> Iterator[str]:
    """Sixty words each, drawn from 30,000 as often as Zipf's law says."""
    words = ["".join(chance.choices("etaoinshrdlucmpg", k=chance.randint(3, 9))) for _ in range(30_000)]
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))
    while True:
        yield " ".join(chance.choices(words, cum_weights=weights, k=60)) + "."


def versions(size: int, texts: Iterator[str], chance: random.Random) -> Iterator[tuple[int, Memory]]:
    for number in range(size):
        seconds = int(time.time() - SPAN_SECONDS * (1 - number / size))
        earlier, text = derived_id(str(chance.randrange(number + 1))), next(texts)
        memory = Memory(
            id=derived_id(str(number)),
            type=chance.choice(TYPES),
            title=codec.title_from(" ".join(text.split()[2:10])),
            body=text + (f" See [[{earlier}]]." if number % 4 == 0 else ""),
            tags=tuple({f"topic-{chance.randrange(40)}" for _ in range(2)}),
            paths=(f"src/module_{chance.randrange(size // 20 + 1)}.py",) if number % 3 == 0 else (),
            supersedes=(earlier,) if number % 10 == 9 else (),
            created=now(seconds),
            author=f"Team {number % 8}",
        )
        yield seconds, memory
        if number % 5 == 0:
            yield seconds + 60, memory._replace(body=memory.body[20:] + " Checked again.", updated=now(seconds + 60))


def make_vault(folder: Path, size: int, corpus: Path | None) -> None:
    chance = random.Random(size)
    lines = corpus.read_text(encoding="utf-8").splitlines() if corpus else []
    vault = Vault(folder)
    vault.create()
    given = [vault.scanner().redact(json.loads(line)["text"]) for line in lines]
    stream, parent = [], "from refs/heads/main^0\n"
    for seconds, memory in versions(size, itertools.cycle(given) if given else made_up_texts(chance), chance):
        text = codec.render(memory)
        stream.append(
            f"commit refs/heads/main\ncommitter {memory.author} <team@example.com> {seconds} +0000\ndata 4\nSave\n"
            f"{parent}M 644 inline {codec.file_name(memory)}\ndata {len(text.encode())}\n{text}\n"
        )
        parent = ""
    vault.git.run("fast-import", "--quiet", stdin="".join(stream))
    vault.git.run("reset", "--hard", "--quiet")
    vault.git.run("gc", "--quiet")


def cost_of(command: list[str], out: Path) -> Cost:
    started, before = time.perf_counter(), os.times()
    subprocess.run(command, cwd=out.parent, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    wall, after = time.perf_counter() - started, os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return Cost(wall, cpu, sum(file.stat().st_size for file in out.rglob("*") if file.is_file()) / 1e6)


def stock_cost(vault: Path) -> Cost:
    settings = vault.parent / "stock.yml"
    settings.write_text(f"site_name: Stock\ndocs_dir: {vault.name}/memories\nsite_dir: stock\ntheme: material\n")
    return cost_of([sys.executable, "-m", "mkdocs", "build", "-f", str(settings)], vault.parent / "stock")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1000, 10_000])
    parser.add_argument("--stock", action="store_true", help="also build the first size with stock Material")
    parser.add_argument("--corpus", type=Path, help="JSON Lines with a `text` key, in place of made-up words")
    arguments = parser.parse_args()
    first = None
    for size in arguments.sizes:
        with TemporaryDirectory() as scratch:
            os.environ["MEMVAULT_HOME"] = f"{scratch}/home"
            vault = Path(scratch, "vault")
            make_vault(vault, size, arguments.corpus)
            outs = [Path(scratch, f"site-{run}") for run in range(3)]
            build = [*files.COMMAND, "site", "build", "--vault", str(vault), "--out"]
            ours = sorted(cost_of([*build, str(out)], out) for out in outs)[1]
            growth = (
                f"  {ours.wall / first.wall:.1f}x the first's time ({ours.cpu / first.cpu:.1f}x CPU)" if first else ""
            )
            print(f"{size:6} memvault {ours}  median of 3{growth}", flush=True)
            if arguments.stock and not first:
                stock = stock_cost(vault)
                ratios = [theirs / mine for theirs, mine in zip(stock, ours, strict=True)]
                print("{:6} stock    {}  {:.1f}x the time, {:.1f}x CPU, {:.1f}x the size".format(size, stock, *ratios))
            first = first or ours


if __name__ == "__main__":
    main()
