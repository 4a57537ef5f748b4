#!/usr/bin/python3
"""Redraws the pictures of docs/page.md. Run it after `./run test`, which builds mc and installs the browser."""

import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
sys.path.append(str(ROOT / "tests/page"))

from browser import Browser  # type: ignore[import-not-found]  # noqa: E402


def write_page(program: Path, page: Path) -> Path:
    subprocess.run([ROOT / "build/bin/mc", program, "--emit=html", "-o", page], check=True)
    return page


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, Browser() as browser:
        browser.open(
            write_page(ROOT / "examples/char-transformer/train.m", Path(folder) / "a.html"), link="#1/matrix/all"
        )
        browser.scrub(50)
        browser.find("#source .headlines span").click()
        browser.driver.save_screenshot(str(HERE / "page.png"))

        browser.open(write_page(HERE / "regression.m", Path(folder) / "b.html"), 760, 740, link="#1/trace")
        browser.scrub(40)
        browser.find("#trace").screenshot(str(HERE / "trace.png"))
