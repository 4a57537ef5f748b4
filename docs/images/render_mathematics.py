#!/usr/bin/python3
"""Redraws the picture of docs/mathematics.md, from that page's first program. Run it after `./run test`."""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
KATEX = Path("/usr/share/javascript/katex").as_uri()
sys.path.append(str(ROOT / "tests/page"))

from browser import Browser  # type: ignore[import-not-found]  # noqa: E402

PAGE = """<!doctype html><meta charset="utf-8"><link rel="stylesheet" href="{katex}/katex.min.css">
<script src="{katex}/katex.min.js"></script>
<div id="title" style="display: inline-block; padding: 0 1em; background: white"></div>
<script>katex.render({latex}, document.getElementById("title"), {{displayMode: true}})</script>"""

if __name__ == "__main__":
    source = re.findall(r"file=heads.m\n(.*?)```", (ROOT / "docs/mathematics.md").read_text("utf-8"), re.DOTALL)[0]
    with tempfile.TemporaryDirectory() as folder, Browser() as browser:
        program, page = Path(folder) / "heads.m", Path(folder) / "page.html"
        program.write_text(source, "utf-8")
        latex = subprocess.check_output([ROOT / "build/bin/mc", program, "--emit=latex", "--math=matrix"], text=True)
        page.write_text(PAGE.format(katex=KATEX, latex=json.dumps(latex)), "utf-8")
        browser.open(page, width=1100, height=800, scale=1.5)
        browser.find("#title").screenshot(str(HERE / "heads-mathematics.png"))
