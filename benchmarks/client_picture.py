"""Take the manual's picture of the real client's terminal: `python -m benchmarks.client_picture`.

The plugin, the hooks and the dialog are real. The model's replies come from the loopback mock.
"""

import io
import os
import shutil
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright
from rich.console import Console
from rich.terminal_theme import MONOKAI
from rich.text import Text

from memvault import Project
from tests.plugin.terminal import Terminal
from tests.support.client import Client
from tests.support.people import Person

ROOT = Path(__file__).resolve().parents[1]
COLUMNS = 100
PAGE = """<body style="margin:0"><pre style="display:inline-block;margin:0;padding:18px;color:{foreground};
background:{background};font:14px/1.25 'DejaVu Sans Mono',monospace">{code}</pre>"""
SCRIPT = [
    {"text": "I'll run the tests first.", "tool": "Bash", "input": {"command": "make test"}},
    {"text": "They need the test database, so I'll start that and try again."},
    {"when": "`review` tool", "tool": "mcp__plugin_memvault_memvault__review"},
]


def screen(folder: Path) -> str:
    person = Person(folder, "Tester")
    os.environ.update(person.variables)
    checkout = person.make_checkout()
    (checkout / "Makefile").write_text("test:\n\t@echo 'error: connection refused on port 5433' >&2; exit 1\n")
    with Project.init(checkout) as project:
        project.add("Store money as integer cents", type="decision")
        project.add("Tests need the database from `make db`", type="gotcha", errors=["connection refused on port 5433"])
        project.capture.ingest(io.BytesIO(b"User: Remember that refunds over 500 EUR need a second approver.\n"))
    for name in (".claude-plugin", "plugin", "memvault/agents/setup/skills"):
        shutil.copytree(ROOT / name, folder / "marketplace" / name)
    with Client(checkout, folder / "client", env={"HOME": person.folder}) as client:
        client.run("plugin", "install", "memvault", "--marketplace", folder / "marketplace")
        client.mock.script = list(SCRIPT)
        with Terminal(client, "--permission-mode", "manual", "--allowedTools", "Bash", columns=COLUMNS) as terminal:
            time.sleep(8)  # until the server is up
            terminal.enter("Add partial refunds to the billing API")
            terminal.wait_for("try again.")
            terminal.enter("/memvault:review")
            terminal.wait_for("Decide later")
            terminal.press("Right", "Down")
            shown = terminal.screen("-e")
    person.settle()
    return shown


def main() -> None:
    home = os.environ["HOME"]
    with tempfile.TemporaryDirectory() as scratch:
        lines = Text.from_ansi(screen(Path(scratch))).split()
    os.environ["HOME"] = home
    console = Console(record=True, width=COLUMNS, file=io.StringIO(), color_system="truecolor")
    for earlier, line in zip([Text(), *lines], lines, strict=False):
        if line.plain.strip() or earlier.plain.strip():
            console.print(line, no_wrap=True)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
        page = browser.new_page(device_scale_factor=1.5)
        page.set_content(console.export_html(theme=MONOKAI, code_format=PAGE, inline_styles=True))
        page.locator("pre").screenshot(path=ROOT / "docs" / "assets" / "plugin.png")


if __name__ == "__main__":
    main()
