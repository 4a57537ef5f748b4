#!/usr/bin/python3
"""Redraws the pictures in this folder. Run it after `./run test`, which builds mc and installs the browser."""

import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
MC = ROOT / "build/bin/mc"
sys.path.append(str(ROOT / "tests/page"))

from browser import Browser  # type: ignore[import-not-found]  # noqa: E402

HEADLINES_ALONE = """document.head.insertAdjacentHTML('beforeend',
    '<style>.rest { display: none !important } #stone { padding: 12px }</style>')"""


def photograph_four_faces(program: Path, moment: int, picture: Path) -> None:
    with tempfile.TemporaryDirectory() as folder, Browser() as browser:
        page = Path(folder) / "page.html"
        subprocess.run([MC, program, "--emit=html", "-o", page], check=True)
        browser.open(page, width=1700, height=1000, scale=1.5)
        browser.run(HEADLINES_ALONE)
        browser.press("w")
        browser.scrub(moment)
        browser.find("#stone").screenshot(str(picture))


def draw(program: Path, picture: str, *options: str) -> None:
    subprocess.run([MC, program, *options, "-o", HERE / picture], check=True)


if __name__ == "__main__":
    photograph_four_faces(ROOT / "stones/07-cnn.m", 6, HERE / "cnn-stone.png")
    attention = ["--emit=ncd", "--weights=W_Q,W_K,W_V,W_O"]
    draw(HERE / "attention.m", "attention-circuit.svg", *attention)
    draw(HERE / "attention.m", "attention-fused.svg", *attention, "--fused", "--cpu=x86-64-v3")
    transformer = ROOT / "examples/char-transformer/train.m"
    draw(transformer, "transformer-circuit.svg", "--emit=ncd")
    draw(transformer, "block-dataflow.svg", "--emit=svg", "--only=block")
    draw(ROOT / "stones/10-adam.m", "adam-dataflow.svg", "--emit=svg")
