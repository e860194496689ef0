"""Time and size of `memvault site build`, against stock Material on the same files, with and without its navigation.

    python -m benchmarks.site_build [--sizes 1000 10000] [--stock]

Each vault has a commit for every memory and for every edit (one memory in five), with tags, links and supersede chains.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.vaults import fill
from memvault.system import files
from memvault.vault.repository import Vault

STOCK = {"navigation off": False, "navigation on": True}


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.wall:6.2f} s wall {self.cpu:6.2f} s CPU {self.megabytes:7.1f} MB"


def cost_of(command: list[str], out: Path) -> Cost:
    started, before = time.perf_counter(), os.times()
    subprocess.run(command, cwd=out.parent, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    wall, after = time.perf_counter() - started, os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return Cost(wall, cpu, sum(file.stat().st_size for file in out.rglob("*") if file.is_file()) / 1e6)


def stock_cost(vault: Path, with_navigation: bool) -> Cost:
    """Material puts a list of every page on every page, unless its navigation names only one."""
    name = "stock" if with_navigation else "stock-no-nav"
    settings = {"site_name": "Stock", "docs_dir": f"{vault.name}/memories", "site_dir": name, "theme": "material"}
    if not with_navigation:
        settings["nav"] = [next((vault / "memories").rglob("*.md")).relative_to(vault / "memories").as_posix()]
    file = vault.parent / f"{name}.yml"
    file.write_text(json.dumps(settings))
    return cost_of([sys.executable, "-m", "mkdocs", "build", "-f", str(file)], vault.parent / name)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1000, 10_000])
    parser.add_argument("--stock", action="store_true", help="also build the first size with stock Material")
    arguments = parser.parse_args()
    first = None
    for size in arguments.sizes:
        with TemporaryDirectory() as scratch:
            os.environ["MEMVAULT_HOME"] = f"{scratch}/home"
            vault = Vault(Path(scratch, "vault"))
            vault.create()
            fill(vault, size)
            outs = [Path(scratch, f"site-{run}") for run in range(3)]
            build = [*files.COMMAND, "site", "build", "--vault", str(vault.path), "--out"]
            ours = sorted(cost_of([*build, str(out)], out) for out in outs)[1]
            growth = (
                f"  {ours.wall / first.wall:.1f}x the first's time ({ours.cpu / first.cpu:.1f}x CPU)" if first else ""
            )
            print(f"{size:6} memvault {ours}  median of 3{growth}", flush=True)
            for name, with_navigation in STOCK.items() if arguments.stock and not first else ():
                stock = stock_cost(vault.path, with_navigation)
                ratios = [theirs / mine for theirs, mine in zip(stock, ours, strict=True)]
                line = "{:6} stock    {}  {:.1f}x the time, {:.1f}x CPU, {:.1f}x the size, {}"
                print(line.format(size, stock, *ratios, name), flush=True)
            first = first or ours


if __name__ == "__main__":
    main()
