"""mrepl through a pseudo-terminal, read off an emulated screen."""

import fcntl
import os
import pty
import re
import select
import signal
import struct
import subprocess
import termios
import time
import unicodedata
import unittest

import pyte
from repl_case import MREPL, ReplCase

UP, LEFT, HOME, DELETE, BACKSPACE = "\x1b[A", "\x1b[D", "\x01", "\x1b[3~", "\x7f"
CTRL_C, CTRL_D, CTRL_R, CTRL_U = "\x03", "\x04", "\x12", "\x15"
PATIENCE = 60  # seconds


class Terminal:
    def __init__(self, folder, **environment):
        self.screen = pyte.Screen(80, 60)
        self.stream = pyte.ByteStream(self.screen)
        self.raw = b""
        self.master, slave = pty.openpty()
        self.resize(80)
        self.process = subprocess.Popen(
            MREPL,
            stdin=slave,
            stdout=slave,
            stderr=slave,
            cwd=folder,
            env={"TERM": "xterm", "HOME": str(folder), "LC_ALL": "C", **environment},
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        os.close(slave)
        self.expect_line("m>")

    def resize(self, columns):
        self.screen.resize(columns=columns)
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("4H", 60, columns, 0, 0))

    def lines(self):
        """Down to the cursor's."""
        rows = (self.screen.buffer[row] for row in range(self.screen.cursor.y + 1))
        return [
            unicodedata.normalize("NFC", "".join(row[x].data for x in range(self.screen.columns))).rstrip()
            for row in rows
        ]

    def wait_until(self, holds):
        deadline = time.monotonic() + PATIENCE
        while not holds():
            if not select.select([self.master], [], [], max(0, deadline - time.monotonic()))[0]:
                raise AssertionError("the screen stayed as:\n" + "\n".join(self.lines()))
            chunk = os.read(self.master, 65536)
            self.raw += chunk
            self.stream.feed(chunk)

    def send(self, keys):
        os.write(self.master, keys.encode())
        return self

    def expect_line(self, *last, column=None):
        self.wait_until(lambda: self.lines()[-len(last) :] == list(last) and column in (None, self.screen.cursor.x))

    def expect_text(self, pattern):
        self.wait_until(lambda: re.search(pattern, "\n".join(self.lines())))

    def close(self):
        self.process.kill()
        self.process.wait()
        os.close(self.master)


class Editing(ReplCase):
    def start(self, **environment):
        terminal = Terminal(self.folder, **environment)
        self.addCleanup(terminal.close)
        return terminal

    def test_tab_makes_glyphs(self):
        terminal = self.start()
        terminal.send("\\eta\t <-\t 3 ; \\gr\t\\eta\t (\\eta\t\\times\t\\eta\t)\r").expect_line(
            "m> η ← 3 ; ∇η (η×η)", "6", "m>"
        )
        terminal.send("Y\\hat\t M\\hat\t \\beta\t\\_1\t \\t\t").expect_text(r"× \\times.*\n?.*\nm> Ŷ M̂ β₁ \\t$")

    def test_tab_works_with_vis_keys_too(self):
        self.write(".editrc", "bind -v\n")
        self.start().send("\\eta\t <-\t 3\x1b0iw").expect_line("m> wη ← 3")

    def test_tab_completes_names_axes_labels_paths_and_commands(self):
        (self.folder / "données").mkdir()
        self.write("données/iris.csv", "")
        terminal = self.start()
        terminal.send("axis kernel-y = {first, last} ⋄ kept ← (weight: ⍳[kernel-y])\r").expect_text(r"\)\nm>$")
        for typed, completed in {
            "1+ke\t.\t[k\t=f\t]": "1+kept.weight[kernel-y=first]",
            "logso\t": "logsoftmax",
            "for j ≤ 9 { asse\t 1 } unt\t ke\t": "for j ≤ 9 { assert 1 } until kept",
            "if 1 { } el\t": "if 1 { } else",
            'load "do\t\t': 'load "données/iris.csv',
            ":loa\t d\t": ":load données/",
        }.items():
            terminal.send(CTRL_U + typed).expect_line("m> " + completed)

    def test_accents_and_wide_letters_survive_editing(self):
        terminal = self.start()
        terminal.send("M̂ ← 2 ⋄ 重 ← 5\r").expect_line("m> M̂ ← 2 ⋄ 重 ← 5", "m>")
        terminal.send("M̂×重×Ŷ×M").expect_line("m> M̂×重×Ŷ×M", column=11)
        terminal.send("\u0302").expect_line("m> M̂×重×Ŷ×M̂", column=11)
        terminal.send(LEFT * 2 + BACKSPACE + DELETE).expect_line("m> M̂×重×M̂", column=8)
        terminal.send(HOME + "1+").expect_line("m> 1+M̂×重×M̂", column=5)
        terminal.send("\r").expect_line("21", "m>")

    def test_history_is_kept_between_runs_and_can_be_searched(self):
        first = self.start()
        first.send("M̂ ← 4 ⋄ ∇M̂ M̂²\r").expect_line("8", "m>")
        first.send("1 + 1\r").expect_line("2", "m>")
        first.send(CTRL_D)
        self.assertEqual(first.process.wait(PATIENCE), 0)
        self.assertEqual((self.folder / ".local/state/rosetta-m/history").stat().st_mode & 0o777, 0o600)

        second = self.start()
        second.send(UP).expect_line("m> 1 + 1")
        second.send(CTRL_U + CTRL_R + "∇M̂\r").expect_text(r"m> M̂ ← 4 ⋄ ∇M̂ M̂²\n(.*\n)?8\nm>$")

    def test_a_block_is_recalled_whole_and_can_be_edited(self):
        first = self.start()
        first.send("s ← 0\rfor t = 3 {\r  s ← s + 1\r}\r").expect_line(" … }", "m>")
        first.send(UP).expect_line("m> for t = 3 {", "  s ← s + 1", "}")
        first.send(LEFT * 2 + "0\r").expect_line("m> for t = 3 {", "  s ← s + 10", "}", "m>")
        first.send("s\r").expect_line("33", "m>")
        first.send(UP * 4).expect_line("33", "m> s ← 0")

        second = self.start()
        second.send("s ← 5\r" + UP * 3).expect_line("m> for t = 3 {", "  s ← s + 10", "}")
        second.send("\rs + oops\r").expect_text(r"<typed>:5:5: error")
        second.send("s\r").expect_line("35", "m>")

    def test_open_brackets_continue_until_closed_or_abandoned(self):
        terminal = self.start()
        terminal.send("+/ (1 2\r").expect_line(" …")
        terminal.send("3)\r").expect_line("6", "m>")
        terminal.send("for t = 2 {\roops").expect_line(" … oops")
        terminal.send(CTRL_C).expect_line(" … oops^C", "m>")
        terminal.send("7\r").expect_line("7", "m>")

    def test_a_pasted_block_runs_and_its_tabs_complete_nothing(self):
        block = "sum ← 0\rfor t = 4 {\r\tsum ← sum + t\t⍝ so\r}\r" + "sum ← sum + 0\r" * 3 + "sum\r"
        terminal = self.start()
        terminal.send(f"\x1b[200~{block}\x1b[201~").expect_line("m> sum", "6", "m>")
        self.assertIn(" …     sum ← sum + t    ⍝ so", terminal.lines())

    def test_indentation_counts_within_one_paste_alone(self):
        terminal = self.start()
        terminal.send("\x1b[200~y ← 5\r\x1b[201~\x1b[200~  y\r\x1b[201~").expect_line("5", "m>")
        terminal.send("\x1b[200~y ← 5\r  − 2\r\x1b[201~").expect_text(r"error\[indentation\]")

    def test_ctrl_c_stops_one_long_operation(self):
        terminal = self.start()
        for operation in ("+/[…] √ (⍳[i=10000000] ∘.+ ⍳[j=100000])", "+/ √ ⍳[k=100000000000]"):
            terminal.send(f"777 ⋄ {operation}\r").expect_line("777", "")
            time.sleep(1)  # so that the kernel is running, though the outcome is the same if not
            terminal.send(CTRL_C).expect_text(r"\nerror\[interrupted\].*\nm>$")

    def test_ctrl_c_stops_a_long_run_and_undoes_it(self):
        terminal = self.start()
        terminal.send("W ← 3\r").expect_line("m> W ← 3", "m>")
        terminal.send("for step = 1000000000000 { W ← W − 0.1 × ∇W W² }\r").expect_text(
            r"step +\d+/1000000000000.*loss"
        )
        terminal.send(CTRL_C).expect_text(r"\nerror\[interrupted\].*\nm>$")
        terminal.send("axis step = 2 ⋄ W\r").expect_line("3", "m>")

    def test_the_bar_of_a_loop_that_stops_early_ends_before_what_follows(self):
        self.write("a.m", "W ← 3.0\nfor k ≤ 1000000000000 { W ← W − ∇W W² ⋄ W } until k = 30000\n777\n")
        terminal = self.start()
        terminal.send(":load a.m\r")
        # Nothing reads the terminal meanwhile, so the loop's prints hold it up until its bar is due.
        terminal.expect_text(r"3\n")
        time.sleep(1)
        terminal.expect_text(r"/1000000000000.* in \d+:\d\d\n777\nloss 9 → 9\n(.*\n)+ +0 +k +30000\nm>$")

    def test_editing_goes_on_after_a_resize_and_a_stop(self):
        terminal = self.start()
        terminal.send("1 +").expect_line("m> 1 +")
        terminal.resize(20)
        terminal.process.send_signal(signal.SIGSTOP)
        terminal.process.send_signal(signal.SIGCONT)
        terminal.send(" 2\r").expect_line("3", "m>")
        terminal.send("+/ 1 1 1 1 1 1 1 1 1 1 1" + HOME + "1+\r").expect_line(
            "m> 1++/ 1 1 1 1 1 1", "1 1 1 1 1", "12", "m>"
        )

    def test_errors_are_in_colour_unless_it_is_refused(self):
        for environment, is_coloured in (({}, True), ({"NO_COLOR": "1"}, False)):
            terminal = self.start(**environment)
            terminal.send("oops\r").expect_text(r"(?s)<typed>:1:1: error\[unknown-name\].*\nm>$")
            self.assertEqual(b"\x1b[1;31m" in terminal.raw, is_coloured)


if __name__ == "__main__":
    unittest.main()
