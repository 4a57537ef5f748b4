"""A base for tests that pipe lines to `mrepl`."""

import subprocess
import textwrap

from mc_case import MC, McCase

MREPL = [MC.with_name("mrepl")]


class ReplCase(McCase):
    def repl(self, lines, *arguments, status=0):
        run = subprocess.run(
            [*MREPL, *arguments],
            input=textwrap.dedent(lines),
            cwd=self.folder,
            capture_output=True,
            encoding="utf-8",
            timeout=300,
        )
        self.assertEqual(run.returncode, status, run.stderr)
        return run

    def assert_prints(self, lines, *expected, status=0):
        run = self.repl(lines, status=status)
        self.assertEqual(run.stdout.splitlines(), list(expected), run.stderr)
        return run
