"""`mc --fmt` as a command. The layout itself is tested in tests/unit/syntax."""

import shutil
import subprocess
import sys
import unittest

from mc_case import MC, ROOT, McCase

TYPED = b"for t = 2 {\n\\eta <- 2 \\times _1   # a rate\n}\n"
FORMATTED = "for t = 2 {\n  η ← 2 × ¯1   ⍝ a rate\n}\n".encode()


def fmt(*arguments, stdin=b""):
    return subprocess.run([MC, "--fmt", *arguments], input=stdin, capture_output=True)


class Format(McCase):
    def file(self, name, contents):
        (self.folder / name).write_bytes(contents)
        return self.folder / name

    def test_replaces_the_file_whole_and_keeps_its_mode_and_links(self):
        program = self.file("a.m", TYPED)
        program.chmod(0o750)
        link = self.folder / "link.m"
        link.symlink_to(program)
        with program.open("rb") as reader:
            self.assertEqual(fmt(link).returncode, 0)
            self.assertEqual(reader.read(), TYPED)
        self.assertEqual(program.read_bytes(), FORMATTED)
        self.assertEqual(program.stat().st_mode & 0o777, 0o750)
        self.assertEqual(sorted(self.folder.iterdir()), [program, link])

    def test_does_not_write_a_formatted_file(self):
        program = self.file("a.m", FORMATTED)
        inode = program.stat().st_ino
        self.assertEqual(fmt(program).returncode, 0)
        self.assertEqual(program.stat().st_ino, inode)

    def test_check_only_reports(self):
        good, bad = self.file("good.m", FORMATTED), self.file("bad.m", TYPED)
        self.assertEqual(fmt("--check", good).returncode, 0)
        result = fmt("--check", good, bad)
        self.assertEqual((result.returncode, result.stderr.decode()), (1, f"{bad}:2: not formatted\n"))
        self.assertEqual(bad.read_bytes(), TYPED)

    def test_filters_standard_input(self):
        self.assertEqual(fmt("-", stdin=TYPED).stdout, FORMATTED)

    def test_keeps_a_file_as_windows_saved_it(self):
        def as_on_windows(text):
            return b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n")

        self.assertEqual(fmt("-", stdin=as_on_windows(TYPED)).stdout, as_on_windows(FORMATTED))

    def test_leaves_faulty_files_untouched_and_goes_on(self):
        faulty = {"open.m": b"x <- (1\n", "wide.m": "x <- 1\n".encode("utf-16"), "latin.m": b"x <- 1 # caf\xe9\n"}
        paths = [self.file(name, contents) for name, contents in faulty.items()]
        last = self.file("last.m", TYPED)
        result = fmt(*paths, self.folder / "absent.m", last)
        self.assertEqual(result.returncode, 1)
        self.assertEqual(result.stderr.count(b"error["), 4)
        self.assertEqual([path.read_bytes() for path in paths], list(faulty.values()))
        self.assertEqual(last.read_bytes(), FORMATTED)

    def test_every_language_case_that_it_changes_still_gives_its_answer(self):
        cases = ROOT / "tests/language"
        copies = shutil.copytree(cases, self.folder / "language")
        programs = sorted(copies.rglob("*.m"))
        fmt(*programs)
        changed = [path for path in programs if path.read_bytes() != (cases / path.relative_to(copies)).read_bytes()]
        self.assertTrue(changed)
        result = subprocess.run(
            [sys.executable, cases / "run.py", *changed, "--mc", MC], capture_output=True, encoding="utf-8"
        )
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)


if __name__ == "__main__":
    unittest.main()
