"""What `cmake --install` gives, and how the Python package finds its compiler. `check` tries the real packages."""

import os
import shutil
import subprocess
import sys
import unittest

from mc_case import MC, ROOT, McCase

CMAKE = os.environ.get("CMAKE", "cmake")
BUILD = os.environ.get("BUILD", MC.parents[1])
PYTHON = "/usr/bin/python3"
FIND = "from rosetta_m._program import find_mc; print(find_mc())"


class InstallingCase(McCase):
    def shell(self, *command, status=0, **environment):
        usual = {name: value for name, value in os.environ.items() if name not in ["ROSETTA_MC", "PYTHONPATH"]}
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8", "timeout": 300}
        run = subprocess.run(command, cwd=self.folder, env=usual | environment, **options)
        self.assertEqual(run.returncode, status, run.stdout)
        return run.stdout.strip()

    def install(self, prefix, **environment):
        return self.shell(CMAKE, "--install", BUILD, "--prefix", prefix, **environment)


class CMakeInstall(InstallingCase):
    def test_the_package_goes_where_the_systems_python_looks(self):
        home = {"HOME": str(self.folder / "home")}
        looked = self.shell(PYTHON, "-c", "import site; print(*site.getsitepackages(), site.USER_SITE)", **home)
        for prefix in ["/usr/local", "/usr", f"{home['HOME']}/.local"]:
            with self.subTest(prefix):
                stage = self.folder / "stage"
                self.install(prefix, DESTDIR=str(stage), **home)
                [site] = [f"{stage}{place}" for place in looked.split() if os.path.exists(f"{stage}{place}/rosetta_m")]
                self.assertEqual(self.shell(PYTHON, "-c", FIND, PYTHONPATH=site), f"{stage}{prefix}/bin/mc")
                shutil.rmtree(stage)

    def test_a_virtual_environment_as_the_prefix(self):
        self.shell(PYTHON, "-m", "venv", "--without-pip", "--system-site-packages", "venv")
        self.install("venv")
        self.assertEqual(self.shell("venv/bin/python", "-c", FIND), str(self.folder / "venv/bin/mc"))

    def test_a_project_compiles_a_program_and_again_when_what_it_uses_changes(self):
        self.assertIn("PYTHONPATH", self.install("a prefix"))
        for path in (ROOT / "tests/packages/project").iterdir():
            shutil.copy(path, self.folder)
        for generator in ["Ninja", "Unix Makefiles"]:
            with self.subTest(generator):
                self.shell(CMAKE, "-G", generator, "-B", generator, f"-DCMAKE_PREFIX_PATH={self.folder}/a prefix")
                for gain, printed in [(2, "6"), (5, "15")]:
                    self.write("the gain.m", f"gain ← {gain}")
                    self.shell(CMAKE, "--build", generator)
                    self.assertEqual(self.shell(f"{generator}/app"), printed)
                self.assertNotIn("Compiling", self.shell(CMAKE, "--build", generator))


class FindingTheCompiler(InstallingCase):
    def setUp(self):
        super().setUp()
        self.site = self.folder / "lib/target"
        shutil.copytree(ROOT / "python/rosetta_m", self.site / "rosetta_m")
        (self.folder / "bin").mkdir()
        self.write("bin/mc", f"#!/bin/sh\n: > {self.folder}/ran\n").chmod(0o755)
        self.addCleanup(lambda: self.assertFalse((self.folder / "ran").exists()))

    def python(self, script, path, status=0):
        environment = {"PYTHONPATH": str(self.site), "PATH": path, "ROSETTA_M_CACHE": str(self.folder / "cache")}
        return self.shell(sys.executable, "-c", script, status=status, **environment)

    def test_after_pip_install_target(self):
        for folder in ("bin", "rosetta_m/bin"):
            (self.site / folder).mkdir()
        (self.site / "rosetta_m/bin/mc").symlink_to(MC)
        shutil.copy(ROOT / "packaging/launcher", self.site / "bin/mc")
        self.assertIn("LLVM", self.shell(PYTHON, self.site / "bin/mc", "--version"))
        self.assertEqual(self.python("import rosetta_m as m; print(m.compile('Y ← 6 × 7')())", "bin"), "42")

    def test_another_mc_on_the_path_is_never_run(self):
        self.assertEqual(self.python(FIND, f"bin:{MC.parent}"), str(MC))
        complaint = self.python("import rosetta_m as m; m.compile('Y ← 1')", "bin", status=1)
        self.assertIn("bin/mc is another program; set ROSETTA_MC", complaint)


if __name__ == "__main__":
    unittest.main()
