"""A base for tests of the checkout's rosetta_m package."""

import contextlib
import os
import subprocess
import sys
from unittest import mock

from mc_case import MC, ROOT, McCase

sys.path.insert(0, str(ROOT / "python"))
import rosetta_m as m  # noqa: E402

__all__ = ["ROOT", "PackageCase", "m"]


class PackageCase(McCase):
    """Each test starts in its own folder, with an empty cache."""

    def setUp(self):
        super().setUp()
        self.cache = self.folder / "cache"
        environment = {"ROSETTA_MC": str(MC), "ROSETTA_M_CACHE": str(self.cache), "PYTHONPATH": str(ROOT / "python")}
        self.enterContext(mock.patch.dict(os.environ, environment))
        self.enterContext(contextlib.chdir(self.folder))

    def libraries(self):
        return {path.name: path.stat().st_ino for path in self.cache.iterdir()}

    def python(self, *arguments):
        run = subprocess.run([sys.executable, *arguments], capture_output=True, encoding="utf-8", timeout=600)
        self.assertEqual(run.returncode, 0, run.stderr)
        return run.stdout
