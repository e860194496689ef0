import random

import pytest

from memvault.text.globs import Globs, matches

# The answers for these two paths are those of the real client for a rule's `paths`.
NEAR, DEEP = "src/api/a.ts", "lib/src/api/a.ts"


@pytest.mark.parametrize(
    ("pattern", "near", "deep"),
    [
        ("*.ts", True, True),
        ("src", True, True),
        ("src/", True, True),
        ("src/**", True, True),
        ("api/**", True, True),
        ("**/api/*.ts", True, True),
        ("src/**/*", True, False),
        ("src/*", True, False),
        ("src/api", True, False),
        ("src/**/*.{ts,tsx}", True, False),
        ("SRC/api/*.TS", True, False),
        ("src/api/[a-c].ts", True, False),
        ("{src,lib}/**/a.?s", True, True),
        ("/a.ts", False, False),
        ("src/*.ts", False, False),
        ("src/**.ts", False, False),
        ("a.ts/", False, False),
    ],
)
def test_agrees_with_the_client(pattern, near, deep):
    assert (matches(pattern, NEAR), matches(pattern, DEEP)) == (near, deep)


@pytest.mark.parametrize(
    ("pattern", "path", "expected"),
    [
        ("./src/a.py", "src/a.py", True),
        (" src\\api\\*.ts ", "src\\api\\a.ts", True),
        ("app/[id]/page.tsx", "app/[id]/page.tsx", True),
        ("*.{md,{c,h}pp}", "x/y.hpp", True),
        ("文档/*.md", "文档/说明.md", True),
        ("src", "srcs/a.py", False),
        ("", "a.py", False),
        ("{[", "a.py", False),
    ],
)
def test_patterns_as_people_type_them(pattern, path, expected):
    assert matches(pattern, path) is expected


@pytest.mark.parametrize("pattern", ["*a" * 40 + "b", "**/" * 60 + "b", "{a,b}" * 60, "{" * 5000])
def test_patterns_that_would_backtrack_finish(pattern):
    assert not matches(pattern, "/".join(["a" * 100] * 60))


def test_many_globs_cover_what_each_alone_does():
    chance, names = random.Random(1), ["src", "API", "[id]", "a.ts", "b.py"]
    parts = [*names, "*", "**", "*.ts", "?.py", "{src,api}", "{a.ts,*.py}", ""]
    patterns = list({"/".join(chance.choices(parts, k=chance.randint(1, 3))) for _ in range(300)})
    for path in ("/".join(chance.choices(names, k=chance.randint(1, 4))) for _ in range(100)):
        assert sorted(Globs(patterns).covering(path)) == sorted(p for p in patterns if matches(p, path))
