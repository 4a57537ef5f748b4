"""A base for tests that pipe lines to `mrepl`."""

import subprocess
import textwrap

from mc_case import MC, McCase

MREPL = [MC.with_name("mrepl")]
# Makes enough nodes that the session's graph is pruned before the next statement.
CLEARING = ":type 0" + "".join(f"+{number}" for number in range(3000)) + "\n"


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

    def assert_with_and_without_clearing(self, before, after, *expected):
        self.assert_prints(f"{before}\n{after}\n", *expected)
        shown = self.repl(f"{before}\n{CLEARING}{after}\n").stdout.replace("scalar int\n", "")
        self.assertEqual(shown.splitlines(), list(expected))
