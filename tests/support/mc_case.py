"""A base for tests that run `mc` as a user would."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
MC = Path(os.environ.get("MC", ROOT / "build/bin/mc")).resolve()


class McCase(unittest.TestCase):
    """Each test has a folder of its own, in which `mc` runs."""

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def write(self, name, text):
        (self.folder / name).write_text(text, "utf-8")
        return self.folder / name

    def mc(self, *arguments, status=0, **options):
        command = [MC, *map(str, arguments)]
        run = subprocess.run(command, cwd=self.folder, capture_output=True, encoding="utf-8", timeout=300, **options)
        self.assertEqual(run.returncode, status, run.stderr)
        return run

    def outputs(self, *arguments, **defines):
        """The outputs of a run that draws no warning, as arrays. Each keyword becomes a -D."""
        run = self.mc(*arguments, "--json", *(f"-D{name}={value}" for name, value in defines.items()))
        self.assertNotIn("warning", run.stderr)
        return {name: np.reshape(value["values"], value["shape"]) for name, value in json.loads(run.stdout).items()}
