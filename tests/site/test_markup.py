import random
import shutil
from html.parser import HTMLParser
from pathlib import Path

import pytest
from markupsafe import Markup

from memvault.memory.record import Memory
from memvault.site.addresses import address, numbered
from memvault.site.forge import forge_of
from memvault.site.markup import Targets, render, render_title

CENTS = Memory(id="mcents0000", title="Use <cents>")
TARGETS = Targets(
    named={"mcents0000": CENTS, "cents": CENTS}.get,
    at_path={"../decision/my cents.md": CENTS}.get,
    picture={"flow.png": "media/1.png"}.get,
    code=lambda href: None,
)
LINK = '<a href="../m/mcents0000.html">'


def html_of(body):
    return str(render(body, TARGETS).html)


@pytest.mark.parametrize(
    "text",
    [
        "Return List<String> or Map<K, V>",
        "<script>alert(1)</script>",
        "<!-- a comment -->",
        "[x](javascript:alert(1))",
        "{{ config }} {% raw %} {: onclick=x }",
        '--8<-- "notes.txt"',
        "See __init__.py and snake_case_name",
        "if [[ -f x ]]; then [[nothing]]",
        "金额用 List<整数>",
        "Lint src/**/*.py and **/*.ts, but not **/node_modules/** or test_*.py",
        "It takes *args and **kwargs, and gives a*b*c or 2**8 - 2**4",
        "体积是长*宽*高",
        r"Copy C:\Users\me\_cache\.env to \\server\share",
        r"Match ^\d+\.\d+$ or .*foo.*",
        "Call handlers[name](event), see [code](src/app.py)",
        "[INFO]: started",
        "[ERROR]: config/app.yml",
        "Write &lt; as &amp;lt; or &#60;",
        r"So \(x_1 * y_2\) and \[a\] hold, with $a _b_ c$ and $$x *y* z$$",
        r"Run sed 's/\//-/' and find . -name \*.py -exec rm {} \; or grep '\$HOME\.'",
        "See [the tests](src/_a_/x.py:3)",
    ],
)
def test_text_shows_as_written(text):
    rendered = render(text, TARGETS)
    assert rendered.text == text
    assert rendered.html.striptags() == text
    assert rendered.html.count("<") == 2


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("[[cents]]", f"{LINK}Use &lt;cents&gt;</a>"),
        ("[[cents#why|the rule]]", '<a href="../m/mcents0000.html#h-why">the rule</a>'),
        ("见mcents0000。", f"见{LINK}mcents0000</a>。"),
        ("[here](../decision/my%20cents.md#top)", '<a href="../m/mcents0000.html#h-top">here</a>'),
        ("[notes](gone.md)", "<span>notes</span> (gone.md)"),
        ("[notes](walrus-pays-mgone00000.md).", "<span>notes</span>."),
        ("**Bold**, (*slanted*), ***both***.", "<strong>Bold</strong>, (<em>slanted</em>), <em><strong>both</strong>"),
        ("**Why:** a **well**-known **`x`**", "<strong>Why:</strong> a <strong>well</strong>-known <strong><code>"),
        ("**注意：**回调会**重复**到达", "<strong>注意：</strong>回调会<strong>重复</strong>到达"),
        (r"snake\_case \*plain\*", "snake_case *plain*"),
        ("make build\nmake ship", "make build<br />\nmake ship"),
        ("A line that an editor wrapped at some width, as prose often\nis", "often\nis"),
        ("(at https://example.com/Saga_(pattern))", ">https://example.com/Saga_(pattern)</a>)"),
        ("`[[cents]]`", "<code>[[cents]]</code>"),
        ("![Flow](flow.png)", '<img src="../media/1.png" alt="Flow"'),
        ("![Logo](https://example.com/a.png)", '<a href="https://example.com/a.png" rel="noreferrer nofollow"><span'),
        ("At https://example.com/a?b=1&c=2.", ">https://example.com/a?b=1&amp;c=2</a>."),
        ("- [x] shipped", "<li>☑ shipped</li>"),
        ("# Big", '<h2 id="h-big">Big</h2>'),
        ("## Why `x`, 为何?\n## Why x 为何", '"h-why-x-为何">Why <code>x</code>, 为何?</h2>\n<h2 id="h-why-x-为何-1">'),
        ("[why](#Why-x-为何)", '<a href="#h-why-x-为何">why</a>'),
        ("![Flow](flow.png?raw=true)", '<img src="../media/1.png"'),
        ("Then\n$$\n# a_1 * b_2 \\\\\n- c\n$$\nso", "<code>$$\n# a_1 * b_2 \\\\\n- c\n$$\n</code></pre>\n<p>so"),
        ("It costs $5, or **only** $3", "<strong>only</strong>"),
        ("**see https://h.io/a**", ">https://h.io/a</a></strong>"),
        ("见https://h.io/a然后重试", ">https://h.io/a</a>然后重试"),
        ("见https://h.io/wiki/幂等。然后", ">https://h.io/wiki/幂等</a>。"),
        ("[https://h.io/_a_](https://h.io/b)", 'nofollow">https://h.io/_a_</a></p>'),
        ("Redis يخزن الجلسات\n\n- Plain English", '<p dir="rtl">Redis يخزن الجلسات</p>\n<ul>\n<li dir="ltr">'),
        ("```python\nif a < b: pass\n```", '<span class="k">if</span>'),
        ("```mermaid\na-->b\n```", '<pre class="highlight"><code>a--&gt;b\n</code></pre>'),
    ],
)
def test_markup(body, expected):
    assert expected in html_of(body)


@pytest.mark.parametrize(
    "url",
    [
        "https://h/_a_/x",
        "https://h.io/*a*/__b__/~~c~~d",
        "https://zh.wikipedia.org/wiki/Python编程",
        "https://h.io/?ids[]=1&copy=2&f[a][b]=3",
        "http://[::1]:8000/a",
    ],
)
def test_a_web_address_is_linked_whole(url):
    link = Markup('<a href="{0}" rel="noreferrer nofollow">{0}</a>').format(url)
    assert html_of(f"See {url}, or ({url}).") == f"<p>See {link}, or ({link}).</p>\n"


@pytest.mark.parametrize(
    ("target", "link"),
    [("src/a_b.py", "src/a_b.py"), ("/a.tf#L3-L5", "a.tf#L3-L5"), ("../a.py:7", "a.py#L7-L7"), ("/a.md#x", "a.md#x")],
)
def test_a_link_to_code_leads_to_its_forge(target, link):
    targets = TARGETS._replace(code=forge_of("https://github.com/shop/app").linked)
    html = render(f"[code]({target}) and a[i](x/2)", targets).html
    assert f'"https://github.com/shop/app/blob/HEAD/{link}" rel="noreferrer nofollow">code</a> and a[i](x/2)' in html


def test_links_are_reported_once_and_a_repeated_title_is_dropped():
    rendered = render("# Title\n\n[[cents]] and mcents0000", TARGETS, "Title")
    assert rendered.links == ["mcents0000"]
    assert "Title" not in rendered.html


def test_a_title_has_only_code_marked_up():
    assert render_title("Run `a<b` *now*") == "Run <code>a&lt;b</code> *now*"


class Inert(HTMLParser):
    TAGS = "p a span img em strong s code pre ul ol li blockquote br hr h2 h3 h4 h5 h6 div table thead tbody tr th td"

    def handle_starttag(self, tag, attributes):
        assert tag in self.TAGS.split()
        for name, value in attributes:
            assert name in ("href", "rel", "class", "src", "alt", "loading", "start", "style", "id")
            assert name != "href" or value.lower().startswith(
                ("../m/", "../media/", "#h-", "http://", "https://", "mailto:")
            )
            assert name != "src" or value == "../media/1.png"


def test_no_mix_of_markup_gives_anything_active():
    pieces = [
        *"[ ] ( ) ![ ]( [[ ]] < > \" ' ` ``` * __ | # \\ &#106;avascript: JaVaScRiPt: data:text/html,".split(),
        *("\n", "\n\n", " ", "cents", "flow.png", "//example.com/x", "https://example.com/", "<img src=x onerror=a>"),
        *("[a]: ", "[a]", "|-|-|\n", "- ", "python", "onload=a", "](flow.png)", "](https://example.com)"),
        *("$$", "$", "\\(", "\\)", "](#a)", "](a/b.py)", "](/a.md)", "](javascript:a/b)"),
    ]
    chance = random.Random(7)
    for _ in range(3000):
        Inert().feed(html_of("".join(chance.choices(pieces, k=chance.randint(1, 14)))))


def test_addresses_are_distinct_and_stay_in_their_folder():
    names = ["c", "c++", "C", "c#", "../..", "计费", "支付", "a/b", "a-b", "", "con", "x" * 300, "x" * 301, "a.2"]
    found = [address("tag", name) for name in names]
    assert len({name.lower() for name in [*found, numbered(address("tag", "a"), 2)]}) == len(names) + 1
    assert all(name.count("/") == 1 and name.count(".") == 1 and len(name) < 90 for name in found)
    assert address("tag", "billing") == "tag/billing.html"


@pytest.mark.parametrize(
    ("remote", "link"),
    [
        ("git@github.com:shop/app.git", "https://github.com/shop/app/blob/abc1234/src/a%20b.py#L3-L9"),
        ("https://me:" + "pw@github.com/shop/app?key=1", "https://github.com/shop/app/blob/abc1234/src/a%20b.py#L3-L9"),
        (
            "ssh://git@gitlab.example.com:22/a/b/c.git",
            "https://gitlab.example.com/a/b/c/-/blob/abc1234/src/a%20b.py#L3-9",
        ),
        ("git@github.com-work:shop/app.git", "https://github.com/shop/app/blob/abc1234/src/a%20b.py#L3-L9"),
        ("ssh://git@ssh.github.com:443/shop/app", "https://github.com/shop/app/blob/abc1234/src/a%20b.py#L3-L9"),
        ("https://github.com/shop/app/tree/main", "https://github.com/shop/app/blob/abc1234/src/a%20b.py#L3-L9"),
        ("https://gitlab.com/a/b/c/-/tree/dev?a=b", "https://gitlab.com/a/b/c/-/blob/abc1234/src/a%20b.py#L3-9"),
        ("https://bitbucket.org/a/b/", "https://bitbucket.org/a/b/src/abc1234/src/a%20b.py#lines-3:9"),
        ("http://gitea.example.com:3000/a/b", "http://gitea.example.com:3000/a/b/src/abc1234/src/a%20b.py#L3-L9"),
    ],
)
def test_forge_links(remote, link):
    assert forge_of(remote).file("../src/a b.py", "abc1234", "3-9") == link


@pytest.mark.parametrize(
    "remote", ["", "/srv/app.git", r"C:\app", "file:///srv/app", "javascript://a/b", "https://me:" + "12/3@host/a"]
)
def test_what_has_no_forge(remote):
    assert forge_of(remote) is None


@pytest.mark.skipif(not shutil.which("ssh"), reason="needs ssh")
def test_an_ssh_alias_is_looked_up_and_an_unknown_one_gives_no_link():
    (Path.home() / ".ssh").mkdir()
    config = "Host my_work\n HostName gitlab.com\nHost git.example.com\n HostName 192.0.2.1\n"
    (Path.home() / ".ssh" / "config").write_text(config)
    assert forge_of("my_work:shop/app.git").url == "https://gitlab.com/shop/app"
    assert forge_of("git@git.example.com:shop/app.git").url == "https://git.example.com/shop/app"
    assert forge_of("git@elsewhere:shop/app.git") is None
