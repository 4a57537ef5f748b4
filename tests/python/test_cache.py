"""A cached library is used exactly when nothing that affects it has changed."""

import os
import pickle
import shutil
import subprocess
import sys
import time
import unittest
from pathlib import Path
from unittest import mock

import numpy as np
from package_case import PackageCase, m

SCRIPT = "import rosetta_m as m; print(m.compile('X : [n] ⋄ S ← +/ X')(X=[1, 2]))"


class Cache(PackageCase):
    def write_project(self, factor, weight):
        self.write("part.m", f"scale X ← {factor} × X")
        np.save(self.folder / "w.npy", float(weight))
        return self.write("p.m", 'use "part.m"\nW : [] ← load "w.npy"\nX : [n]\nY ← scale (W × +/ X)')

    def test_another_process_compiles_nothing(self):
        self.python("-c", SCRIPT)
        before = self.libraries()
        self.assertEqual(self.python("-c", SCRIPT), "3.0\n")
        self.assertEqual((self.libraries(), len(before)), (before, 1))

    def test_processes_that_race(self):
        racers = [subprocess.Popen([sys.executable, "-c", SCRIPT], stdout=subprocess.PIPE) for _ in range(4)]
        self.assertEqual([racer.communicate(timeout=300)[0] for racer in racers], [b"3.0\n"] * 4)
        self.assertEqual(len(self.libraries()), 1)

    def test_used_files_and_loaded_data_count_whatever_their_dates(self):
        for factor, weight in [(2, 5), (3, 5), (3, 7), (2, 5)]:
            program = self.write_project(factor, weight)
            for path in self.folder.glob("*.*"):
                os.utime(path, (0, 0))
            self.assertEqual(m.load(program)(X=[1]), factor * weight)
        self.assertEqual(len(self.libraries()), 3)

    def test_a_file_that_appears_counts(self):
        np.save(self.folder / "large.npy", np.ones(1 << 18))  # so that what mc says is noted too
        program = self.write("p.m", 'W : [w] ← load "large.npy"\nX : [n]\nY ← (exists "flag") + W[w=0] × +/ X')
        time.sleep(0.1)
        before = m.load(program)
        self.assertEqual((before(X=[1]), pickle.loads(pickle.dumps(before))(X=[1, 1])), (1, 2))
        flag = self.write("flag", "")
        after = m.load(program)
        self.assertEqual(after(X=[1]), 2)
        with self.assertRaisesRegex(m.CompileError, "flag has changed"):
            before(X=[1, 1, 1])
        pickled = pickle.dumps(after)
        flag.unlink()
        self.assertEqual((m.load(program)(X=[1]), pickle.loads(pickled)(X=[1, 1, 1])), (1, 4))

    def test_options_and_the_compiler_count(self):
        source = "c ← 1 ⋄ Y ← c ÷ 3"
        self.assertEqual(m.compile(source)(), 1 / 3)
        self.assertEqual(m.compile(source, defines={"c": 2})(), 2 / 3)
        self.assertEqual(m.compile(source, precision="f32")(), np.float32(1 / 3))
        os.environ["ROSETTA_MC"] = shutil.copy(os.environ["ROSETTA_MC"], self.folder)
        m.compile(source)()
        self.assertEqual(len(self.libraries()), 4)

    def test_a_function_stays_the_program_that_was_loaded(self):
        program = self.write_project(2, 5)
        function = m.load(program)
        program.unlink()
        os.chdir("/")
        self.assertEqual(function(X=[1]), 10)
        self.write_project(3, 5)
        self.assertEqual(function(X=[1]), 10)
        with self.assertRaisesRegex(m.CompileError, "part.m has changed"):
            function(X=[1, 1])
        (self.folder / "part.m").unlink()
        with self.assertRaisesRegex(m.CompileError, "part.m has changed"):
            function(X=[1, 1])
        self.assertEqual(len(self.libraries()), 1)

    def test_a_damaged_library_is_built_again(self):
        self.python("-c", SCRIPT.replace("+/", "×/"))
        (path,) = self.cache.iterdir()
        another = path.read_bytes()
        path.unlink()
        self.python("-c", SCRIPT)
        (path,) = self.cache.iterdir()
        whole = path.read_bytes()
        half = len(whole) // 2
        for damaged in [
            b"",
            whole[:5000],
            whole[:-1],
            whole[:4096].ljust(len(whole), b"\0"),
            whole + b"\0",
            another,
            whole[:half] + bytes([whole[half] ^ 1]) + whole[half + 1 :],
        ]:
            path.write_bytes(damaged)
            self.assertEqual(self.python("-c", SCRIPT), "3.0\n")
            self.assertEqual(path.read_bytes(), whole)

    def test_a_library_is_unmapped_with_the_last_function_that_uses_it(self):
        def is_mapped():
            return str(self.cache) in Path("/proc/self/maps").read_text()

        first, second = (m.compile("X : [n] ⋄ S ← +/ X") for _ in range(2))
        self.assertEqual((first([1]), first([1, 2]), second([1, 2])), (1, 3, 3))
        del first
        self.assertEqual((second([3, 4]), is_mapped()), (7, True))
        del second
        self.assertFalse(is_mapped())

    def test_a_moved_project_compiles_nothing(self):
        m.load(self.write_project(2, 5))(X=[1])
        before = self.libraries()
        moved = shutil.copytree(self.folder, self.folder / "moved")
        self.assertEqual(m.load(moved / "p.m")(X=[1]), 10)
        self.assertEqual(self.libraries(), before)

    def test_the_oldest_libraries_make_room(self):
        first = m.compile("Y ← 1")
        first()
        notes = self.write("cache/notes.so", "not ours")
        with mock.patch("rosetta_m._cache.MAX_BYTES", 1):
            m.compile("Y ← 2")()
        self.assertEqual((len(self.libraries()), notes.exists(), first()), (2, True, 1))

    def test_the_folder_is_the_users_own(self):
        del os.environ["ROSETTA_M_CACHE"]
        os.environ["XDG_CACHE_HOME"] = str(self.folder)
        m.compile("Y ← 1")()
        self.assertEqual((self.folder / "rosetta_m").stat().st_mode & 0o777, 0o700)
        (self.folder / "rosetta_m").chmod(0o777)
        with self.assertRaisesRegex(m.Error, "other users can write"):
            m.compile("Y ← 1")()

    def test_a_missing_compiler(self):
        os.environ["ROSETTA_MC"] = "absent/mc"
        with self.assertRaisesRegex(m.Error, "ROSETTA_MC"):
            m.compile("Y ← 1")


if __name__ == "__main__":
    unittest.main()
