"""`mc --watch`, as an editor's saves reach it."""

import os
import queue
import signal
import subprocess
import threading
import unittest

from mc_case import MC, McCase

PATIENCE = 120  # seconds


class WatchTest(McCase):
    def watch(self, *arguments):
        """Starts mc, and gives what it says of its first writing."""
        self.process = self.enterContext(
            subprocess.Popen(
                [MC, *arguments, "-o", "face", "--watch"], cwd=self.folder, stderr=subprocess.PIPE, encoding="utf-8"
            )
        )
        self.lines = queue.Queue()
        reader = threading.Thread(target=lambda: [self.lines.put(line) for line in self.process.stderr])
        reader.start()
        self.addCleanup(reader.join)
        self.addCleanup(self.process.kill)
        return self.report()

    def report(self):
        said = ""
        while "; watching" not in said:
            said += self.lines.get(timeout=PATIENCE)
        return said

    def save(self, name, text):
        """As most editors do: the text goes to another file, which then takes the name."""
        self.write("draft", text).replace(self.folder / name)
        return self.report()

    def face(self):
        return (self.folder / "face").read_text("utf-8")

    def test_every_way_of_saving_rewrites_the_face(self):
        program = self.write("main.m", "Y ← 111\n")
        self.assertEqual(self.watch("main.m", "--emit=latex"), "mc: wrote face; watching 1 file\n")
        self.assertEqual(self.face(), self.mc("main.m", "--emit=latex").stdout)

        for number in ("222", "333"):
            self.save("main.m", f"Y ← {number}\n")
            self.assertIn(number, self.face())

        times = program.stat()
        with program.open("r+", encoding="utf-8") as file:
            file.write("Y ← 444\n")
            file.flush()
            os.utime(program, ns=(times.st_atime_ns, times.st_mtime_ns))
        self.report()
        self.assertIn("444", self.face())

    def test_a_link_is_followed(self):
        self.write("real.m", "Y ← 111\n")
        (self.folder / "main.m").symlink_to("real.m")
        self.watch("main.m", "--emit=latex")
        self.save("real.m", "Y ← 222\n")
        self.assertIn("222", self.face())

    def test_used_files_are_followed_as_they_come_and_go(self):
        (self.folder / "parts").mkdir()
        self.write("main.m", 'use "parts/outer.m"\nY ← X\n')
        self.write("parts/outer.m", "X ← 111\n")
        self.assertIn("watching 2 files", self.watch("main.m", "--emit=latex"))
        self.assertIn("cannot open `parts/inner.m`", self.save("parts/outer.m", 'use "inner.m"\n'))
        self.assertIn("wrote face; watching 3 files", self.save("parts/inner.m", "X ← 222\n"))
        self.assertIn("222", self.face())
        self.assertIn("watching 1 file", self.save("main.m", "Y ← 333\n"))

    def test_a_faulty_save_keeps_the_last_good_face(self):
        def training(limit):
            return f"W ← 3\nfor step = 2 {{\n  assert W > {limit}\n  W ← W − 0.25 × ∇W W²\n}}\n"

        self.write("main.m", training(0))
        self.watch("main.m", "--emit=trace")
        good = self.face()
        for faulty, words in (("Y ← (", "main.m:1"), ("Y ← Z", "`Z`"), (training(2), "assert")):
            said = self.save("main.m", faulty)
            self.assertIn(words, said)
            self.assertIn("did not write face", said)
            self.assertEqual(self.face(), good)

        (self.folder / "main.m").unlink()
        self.assertIn("cannot open", self.report())
        self.save("main.m", training(0).replace("3", "4"))
        self.assertEqual(self.face().split(), ["loop,step,loss", "step,0,16", "step,1,4"])

    def test_it_may_start_with_a_fault_and_follows_every_stone_of_a_page(self):
        self.write("a.m", "⍝ First\nY ← (")
        self.write("b.m", "⍝ Second\nY ← 2\n")
        self.assertIn("did not write", self.watch("a.m", "b.m", "--emit=html"))
        self.save("a.m", "⍝ First\nY ← 1\n")
        self.save("b.m", "⍝ Changed\nY ← 2\n")
        self.assertRegex(self.face(), "(?s)First.*Changed")

    def test_it_ends_on_a_signal(self):
        self.write("main.m", "Y ← 1\n")
        self.watch("main.m", "--emit=svg")
        self.process.terminate()
        self.assertEqual(self.process.wait(PATIENCE), -signal.SIGTERM)

    def test_what_can_never_work_is_refused_at_once(self):
        self.write("main.m", 'use "part.m"\n')
        part = self.write("part.m", "Y ← 1\n")
        for arguments, status, words in (
            (["-", "-o", "face"], 2, "standard input"),
            (["main.m", "-o", "face", "--overlay", "."], 2, "--overlay"),
            (["main.m", "-o", "part.m"], 2, "would overwrite"),
            (["main.m"], 2, "-o"),
            (["mian.m", "-o", "face"], 1, "cannot open `mian.m`"),
        ):
            with self.subTest(arguments):
                self.assertIn(words, self.mc(*arguments, "--emit=latex", "--watch", status=status).stderr)
        self.assertEqual(part.read_text("utf-8"), "Y ← 1\n")


if __name__ == "__main__":
    unittest.main()
