"""What the secret scanner catches, how often it cries wolf, and how fast it is.

    python -m benchmarks.secret_scan [--docs FOLDER]... [--generator FILE]

FOLDER holds ordinary documentation, such as site-packages. FILE is a module with `fake_secrets(seed)`, which yields
(kind, line, secret), `PREFIXED_KINDS` and `harmless_lines(seed)`. Times are CPU time.
"""

import argparse
import gzip
import runpy
import time
from pathlib import Path

from benchmarks import unseen_phrasings
from memvault.secrets import Scanner
from tests.support import phrasings
from tests.support.fake_secrets import Fakes

SEEDS = range(20)
NOTE = (
    "---\nid: m7k2q9xw4t\ntype: decision\ntitle: Store money as integer cents\ntags: [billing]\n"
    "created: 2027-01-04T09:12:00Z\nauthor: Tester\nkeywords: [price]\n---\n"
    "Prices are integer cents everywhere, never Decimal, because the payment API "
    "takes only cents. Convert at the edge, in the template, and round half to even before anything is summed.\n"
)
REPEATED = (
    "a",
    "password ",
    "password=",
    "key:",
    "sk-",
    "eyJ",
    "://a:",
    "密码",
    "token for ",
    "user abc123 ",
    "password,a\n",
    "-----BEGIN PRIVATE KEY-----",
)
scanner = Scanner()


def is_caught(line, secret):
    """Whether redaction leaves none of the secret's last 16 characters, and so not just a prefix is found."""
    start = line.rindex(secret) + max(len(secret) - 16, 0)
    end = line.rindex(secret) + len(secret)
    return any(finding.start <= start and end <= finding.end for finding in scanner.scan(line))


def report(name, outcomes):
    outcomes = list(outcomes)
    print(f"{name:44} {sum(outcomes):6} of {len(outcomes):6}  {sum(outcomes) / len(outcomes):7.2%}")


def measure_generator(file):
    module = runpy.run_path(file)
    rows = [row for seed in SEEDS for row in module["fake_secrets"](seed)]
    for name, is_prefixed in (("vendor keys", True), ("context-only", False)):
        chosen = (row[1:] for row in rows if (row[0] in module["PREFIXED_KINDS"]) == is_prefixed)
        report(f"generator: {name} caught", (is_caught(*row) for row in chosen))
    report("generator: false alarms", (bool(scanner.scan(line)) for s in SEEDS for line in module["harmless_lines"](s)))


def measure_phrasings(name, module):
    def lines(templates):
        return [phrasings.filled(template, fakes) for fakes in map(Fakes, SEEDS) for template in templates]

    report(f"{name}: caught", (is_caught(*row) for row in lines(module.STATED)))
    report(f"{name}: false alarms", (bool(scanner.scan(line)) for line, _ in lines(module.HARMLESS)))


def seconds(texts):
    start = time.process_time()
    for text in texts:
        scanner.scan(text)
    return time.process_time() - start


def measure_docs(folders):
    names = ("*.md", "*.md.gz", "*.rst", "README*", "METADATA")
    files = {file for folder in folders for name in names for file in folder.rglob(name) if file.is_file()}
    contents = [gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes() for file in files]
    texts = [content.decode(errors="replace") for content in contents]
    report("documents with any finding", (bool(scanner.scan(text)) for text in texts))
    size = sum(map(len, contents)) / 1e6
    print(f"{size:.1f} MB of documents at {size / min(seconds(texts) for _ in range(3)):.1f} MB/s")


def measure_speed():
    print(f"a clean note of {len(NOTE)} bytes: {min(seconds([NOTE] * 1000) for _ in range(3)) * 1000:.0f} µs")
    for unit in REPEATED:
        _, small, large = (seconds([unit * (size // len(unit))]) for size in (100, 100_000, 400_000))
        print(f"{unit!r:32} repeated: {0.4 / large:6.1f} million characters/s; 4x the text takes {large / small:.1f}x")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--docs", type=Path, action="append", metavar="FOLDER")
    parser.add_argument("--generator", metavar="FILE")
    arguments = parser.parse_args()
    if arguments.generator:
        measure_generator(arguments.generator)
    measure_phrasings("phrasings that shaped the rules", phrasings)
    measure_phrasings("phrasings written afterwards", unseen_phrasings)
    if arguments.docs:
        measure_docs(arguments.docs)
    measure_speed()


if __name__ == "__main__":
    main()
