"""What `mc -o` writes, as C, C++ and ctypes see it."""

import ctypes
import json
import os
import platform
import re
import shutil
import subprocess
import unittest
from pathlib import Path
from unittest import mock

import numpy as np
from mc_case import MC, ROOT, McCase
from numpy.testing import assert_allclose, assert_array_equal

HERE = Path(__file__).resolve().parent
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]
COMPILERS = {".c": [os.environ.get("CC", "cc"), "-std=gnu11"], ".cpp": [os.environ.get("CXX", "c++"), "-std=c++20"]}


class LibraryCase(McCase):
    def shell(self, *command, **environment):
        environment = os.environ | environment
        run = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, timeout=300, env=environment)
        self.assertEqual(run.returncode, 0, run.stdout + run.stderr)
        return run.stdout

    def export(self, stem, ending, result):
        name = "m_" + re.sub(r"\W", "_", stem) + ending
        function = ctypes.CDLL(str(self.folder / f"{stem}.so"))[name]
        function.restype = result
        return function

    def manifest(self, stem):
        return json.loads(self.export(stem, "_manifest", ctypes.c_char_p)())

    def call(self, stem, *inputs, sizes=None, status=0):
        """The outputs by name, or else the message. Inputs that are left out are null."""
        manifest = self.manifest(stem)
        outputs = {
            port["name"]: np.empty([n or sizes[axis] for axis, n in zip(port["axes"], port["shape"])], port["dtype"])
            for port in manifest["outputs"]
        }
        given = [np.array(sizes[size["axis"]]) for size in manifest.get("sizes", [])]
        pointers = [array.ctypes.data for array in (*given, *inputs)] + [None] * (len(manifest["inputs"]) - len(inputs))
        pointers += [array.ctypes.data for array in outputs.values()]
        self.assertEqual(self.export(stem, "_call", ctypes.c_int)((ctypes.c_void_p * len(pointers))(*pointers)), status)
        return self.export(stem, "_error", ctypes.c_char_p)().decode() if status else outputs


class Clients(LibraryCase):
    def build_libraries(self, *names):
        for name in names:
            if not (self.folder / f"{name}.so").exists():
                self.mc(HERE / f"programs/{name}.m", "-o", f"{name}.so")
        return [f"{name}.so" for name in names]

    def build_client(self, name, *libraries):
        source = HERE / "clients" / name
        linking = [*self.build_libraries(*libraries), "-Wl,-rpath,$ORIGIN", "-pthread", "-lm"]
        self.shell(*COMPILERS[source.suffix], *STRICT, "-O1", "-I.", source, *linking, "-o", "client")

    def run_client(self, name, *libraries, threads="3"):
        self.build_client(name, *libraries)
        self.shell("./client", OMP_NUM_THREADS=threads, OMP_WAIT_POLICY="passive")

    def test_defaults_faults_and_streams_of_several_libraries(self):
        self.run_client("arguments.c", "dense", "lookup", "noise")

    def test_eight_threads_at_once(self):
        self.run_client("threads.cpp", "dense", "lookup")

    def test_a_team_may_be_smaller_than_was_asked_for(self):
        with mock.patch.dict(os.environ, OMP_THREAD_LIMIT="2"):
            self.run_client("threads.cpp", "dense", "lookup", threads="5")

    def test_a_cpu_quota_limits_the_threads_unless_the_user_asks_for_more(self):
        self.build_client("quota.c", "dense")
        for folder in ["proc/self", "sys/fs/cgroup/job"]:
            (self.folder / folder).mkdir(parents=True)
        self.write("proc/self/cgroup", "0::/job\n")
        for quota, asked, threads in [("max", "1", 6), ("100000", "1", 1), ("250000", "1", 3), ("100000", "4", 4)]:
            self.write("sys/fs/cgroup/job/cpu.max", f"{quota} 100000\n")
            self.assertEqual(self.shell("./client", OMP_NUM_THREADS=asked, OMP_WAIT_POLICY="passive"), f"{threads}\n")

    def test_dlclose_and_forked_children(self):
        self.build_libraries("dense", "noise")
        shutil.copy(self.folder / "dense.so", self.folder / "copy-of-dense.so")
        self.run_client("loading.c")

    def test_no_allocation_after_the_first_call(self):
        self.run_client("memory.c", "dense", threads="1")
        self.run_client("memory.c", "dense", threads="3")

    def test_sizes_from_the_caller_and_from_the_program(self):
        self.run_client("sizes.c", "scores", "halving", "pairs")

    def test_small_sizes_touch_little_memory_and_none_allocates(self):
        for threads in ["1", "3"]:
            self.run_client("bounds.c", "scores", threads=threads)

    def test_state(self):
        self.run_client("state.c", "cache")

    def test_libraries_and_threads_share_weights_and_prepare_them_once(self):
        np.save(self.folder / "w.npy", (np.add.outer(np.arange(1031), 3 * np.arange(300)) % 7).astype(np.float32))
        source = 'precision f32 ⋄ axis batch = 1\nW : [j, k] ← load "w.npy"\nX : [batch, k]\nY ← X +.× W\n'
        # Only vectors along j need W prepared. With AVX2, those along the batch are as fast, and may be chosen.
        flags = ["--force=lane=j", "--weights-in=."]
        for name, batch in [("few", 48), ("many", 96)]:
            self.mc(self.write("p.m", source), f"-Dbatch={batch}", *flags, "-o", f"{name}.so")
            self.assertLess((self.folder / f"{name}.so").stat().st_size, 200_000)
        self.assertEqual([path.stat().st_size for path in self.folder.glob("*.weights")], [1031 * 300 * 4])
        self.run_client("sharing.cpp")

    def test_the_hosts_rounding_mode_is_kept_apart(self):
        self.run_client("rounding.c", "dense")

    def test_any_names_and_comments_make_a_sound_header(self):
        self.mc(HERE / "programs/names.m", "-o", "2 odd-näme.so")
        for suffix, compiler in COMPILERS.items():
            includes = "".join(f"#include {name}\n" for name in ["<stdio.h>", *['"2 odd-näme.h"'] * 2])
            use = "int use(const double *x, double *y) { return m_2_odd_n_me(x, x, x, NULL, x, y, y, y); }\n"
            self.shell(*compiler, *STRICT, "-trigraphs", "-fsyntax-only", self.write("use" + suffix, includes + use))
        self.assertIn("(β₁) []: ends in a backslash", (self.folder / "2 odd-näme.h").read_text("utf-8"))

    def test_the_cmake_example(self):
        self.shell("cmake", "-S", ROOT / "examples/embed", "-B", ".", f"-DMC={MC}")
        self.shell("cmake", "--build", ".")
        self.assertEqual(self.shell("./fit"), "slope 1.90, intercept 1.15\n")


class Libraries(LibraryCase):
    def check_agrees_with_a_run(self, program, *flags):
        self.mc(program, *flags, "-o", f"{program.stem}.so")
        got, wanted = self.call(program.stem), self.outputs(program, *flags)
        self.assertEqual(list(got), list(wanted))
        for name in wanted:
            assert_allclose(got[name], wanted[name], rtol=1e-3, atol=1e-5, err_msg=name)

    def test_every_stone(self):
        stones = sorted(ROOT.glob("stones/*.m"))
        self.assertEqual(len(stones), 10)
        for stone in stones:
            with self.subTest(stone.name):
                self.check_agrees_with_a_run(stone)

    def test_every_example_that_saves_nothing(self):
        examples = ROOT / "examples"
        np.save(self.folder / "prompt.npy", [3, 1, 4])
        for part in ["train", "t10k"]:
            for name, shape in [("images-idx3", (100, 28, 28)), ("labels-idx1", (100,))]:
                data = np.random.default_rng(0).integers(10, size=shape, dtype=np.uint8)
                header = bytes([0, 0, 8, len(shape)]) + np.array(shape, ">u4").tobytes()
                (self.folder / f"{part}-{name}-ubyte.gz").write_bytes(header + data.tobytes())
        characters = ["-DT=16", "-DD=32", "-Dhead=2", f"-Dcheckpoint={self.folder}/model.safetensors"]
        self.mc(examples / "char-transformer/train.m", *characters, "-Dstep=1")
        weights = ROOT / "tests/language/programs/data/gpt2-tiny.safetensors"
        small = {
            "fashion-mnist.m": [f"-Dfolder={self.folder}", "-Dbatch=20", "-Dc1=4", "-Dc2=8"],
            "heat-equation.m": ["-Dunit=4", "-Dpoint=8", "-Dstep=3"],
            "lstm.m": ["-DT=4", "-DE=4", "-DD=8", "-Dstep=3"],
            "penguins/penguins.m": [],
            "gpt2/gpt2.m": ["--in=prompt=prompt.npy", f"-Dweights={weights}", "-Dhead=2", "-Dnew=5"],
            "char-transformer/sample.m": [*characters, "-Dnew=4"],
        }
        for name, flags in small.items():
            with self.subTest(name):
                self.check_agrees_with_a_run(examples / name, *flags)

    def test_only_libc_libm_and_libgomp_are_needed_and_only_its_own_names_are_exported(self):
        self.mc(self.write("waves.m", "X : [n=100000] ⋄ Y ← sin X"), "-o", "waves.so")
        needed = re.findall(r"NEEDED.*\[(.*)\]", self.shell("readelf", "--dynamic", "waves.so"))
        self.assertCountEqual(needed, ["libc.so.6", "libm.so.6", "libgomp.so.1"])
        exported = self.shell("nm", "--dynamic", "--defined-only", "--just-symbols", "waves.so").split()
        endings = ["", "_call", "_call_seeded", "_error", "_manifest", "_release", "_seed", "_sizes"]
        endings += ["_share", "_start", "_start_call", "_weights"]
        self.assertCountEqual(exported, [f"m_waves{ending}" for ending in endings])

    def test_a_library_that_calls_no_routine_carries_none(self):
        self.mc(self.write("waves.m", "X : [n=100000] ⋄ Y ← sin X"), "-o", "waves.so")
        symbols = self.shell("nm", "waves.so")
        self.assertIn("rosetta_launch", symbols)
        self.assertNotIn("routine", symbols)

    def test_the_bytes_do_not_depend_on_the_folder_the_run_or_the_threads(self):
        for folder in ["here", "over there"]:
            (self.folder / folder).mkdir()
            self.write(f"{folder}/part.m", "pick I ← T[word=I]")
            np.save(self.folder / folder / "t.npy", [0.5, 1.5])
            block = (ROOT / "bench/workloads/transformer.m").read_text("utf-8")
            self.write(f"{folder}/block.m", block)
            self.write(f"{folder}/lookup.m", 'T : [word] ← load "t.npy"\nuse "part.m"\nI : [] int\nY ← pick I')
        for name in ["block", "lookup"]:
            made = set()
            for folder, threads in [(Path("here"), "1"), (self.folder / "over there", "4")]:
                self.mc(folder / f"{name}.m", "-o", folder / f"{name}.so", env={"OMP_NUM_THREADS": threads})
                made.add(tuple((self.folder / folder / f"{name}.{kind}").read_bytes() for kind in ["so", "h"]))
            self.assertEqual(len(made), 1, name)
        shutil.copy(self.folder / "here/lookup.so", self.folder)
        self.assertRegex(self.call("lookup", np.array(2), status=1), r"^\w+\.m:\d+:\d+: error\[bad-index\]")

    def test_only_a_header_that_mc_wrote_is_replaced(self):
        program = self.write("p.m", "Y ← 1.5")
        for text in ["int mine(void);\n", "/* Written by me */\n"]:
            header = self.write("p.h", text)
            self.assertIn("p.h, which mc did not write", self.mc(program, "-o", "p.so", status=1).stderr)
            self.assertEqual((header.read_text(), (self.folder / "p.so").exists()), (text, False))
        self.write("p.h", "/* Written by mc, for the processor k8. Link with the library of the same name. */\n")
        self.mc(program, "-o", "p.so")
        self.mc(self.write("p.m", "Z ← 2.5"), "-o", "p.so")
        self.assertIn("double *Z", header.read_text())

    def test_a_linker_that_fails_is_quoted(self):
        self.write("ld.bfd", "#!/bin/sh\necho out of ink >&2\nexit 1\n").chmod(0o755)
        run = self.mc(HERE / "programs/noise.m", "-o", "p.so", status=1, env={"PATH": "."})
        self.assertIn("could not be linked: out of ink", run.stderr)

    def test_lld_links_the_same_library(self):
        self.write("ld.bfd", '#!/bin/sh\nexec ld.lld-19 "$@"\n').chmod(0o755)
        np.save(self.folder / "a.npy", [0.0, 1e30])
        program = self.write("p.m", 'A : [n] ← load "a.npy"\nY ← sin A\n')
        self.mc(program, "-o", "p.so", env={"PATH": f"{self.folder}:{os.environ['PATH']}"})
        self.assertIn("LLD", self.shell("readelf", "--string-dump=.comment", "p.so"))
        self.assertIn("[libm.so.6]", self.shell("readelf", "--dynamic", "p.so"))
        self.assertEqual(self.shell("nm", "--dynamic", "p.so").count(" T m_p"), 12)
        assert_allclose(self.call("p")["Y"], np.sin([0.0, 1e30]), rtol=1e-14)

    def test_the_manifest_and_the_signature(self):
        said = json.loads(self.mc(HERE / "programs/lookup.m", "--emit=signature").stdout)
        self.assertEqual(said["inputs"][1], {"name": "I", "axes": ["place"], "shape": [2], "dtype": "int64"})
        self.assertEqual(said["outputs"], [{"name": "Y", "axes": ["place"], "shape": [2], "dtype": "float64"}])
        self.assertEqual((said["optional"], said["random"], said["files"]), (["Table", "scale"], False, []))

    def test_the_manifest_has_sizes_and_state(self):
        said = json.loads(self.mc(HERE / "programs/halving.m", "--emit=signature").stdout)
        sizes = [{"axis": "n", "most": 9, "from": "caller"}, {"axis": "k", "most": 12, "from": "program"}]
        self.assertEqual((said["sizes"], said["outputs"][0]["shape"], "state" in said), (sizes, [None, None], False))
        said = json.loads(self.mc(HERE / "programs/pairs.m", "--emit=signature").stdout)
        self.assertEqual(said["default_sizes"], {"X": {"t": 4}})
        self.mc(HERE / "programs/cache.m", "-o", "cache.so")
        manifest = self.manifest("cache")
        self.assertEqual(manifest["inputs"][0]["shape"], [None, 2])
        self.assertEqual([port["name"] for port in manifest["state"]], ["K", "S.now", "S.noise", "twice"])
        self.assertEqual(manifest["state"][1], {"name": "S.now", "axes": [], "shape": [], "dtype": "int64"})

    def test_state_starts_as_in_mc(self):
        self.mc(self.write("p.m", "state A : [n=5] ← normal[n]\nB ← A\nA ← A + 1\noutput B"), "-o", "p.so")
        state = np.empty(5)
        self.assertEqual(ctypes.CDLL(str(self.folder / "p.so")).m_p_start(ctypes.c_void_p(state.ctypes.data)), 0)
        assert_allclose(state, self.outputs("p.m")["B"], rtol=1e-14)

    def test_narrow_weights_keep_the_library_small(self):
        values = np.random.default_rng(0).integers(-8, 8, size=(700, 1024))
        x = np.arange(3 * 1024, dtype=np.float32).reshape(3, 1024) % 5
        program = self.write("p.m", 'precision f32\nW : [j, k] ← load "w.npy"\nX : [i=3, k]\nY ← X +.× W\n')
        for dtype in ["int8", "float16"]:
            np.save(self.folder / "w.npy", values.astype(dtype))
            self.mc(program, "-o", f"{dtype}.so")
            self.assertLess((self.folder / f"{dtype}.so").stat().st_size, 1.25 * (self.folder / "w.npy").stat().st_size)
            assert_array_equal(self.call(dtype, x)["Y"], x @ values.T)

    def test_loaded_data_is_compiled_in_and_printing_is_dropped(self):
        np.save(self.folder / "a.npy", np.arange(3, dtype=np.uint8))
        np.save(self.folder / "b.npy", [0.5, 1.5, 2.5])
        self.mc(self.write("p.m", 'A : [n] ← load "a.npy"\nB : [n] ← load "b.npy"\nA\nY ← A + B\n'), "-o", "p.so")
        for path in self.folder.glob("*.npy"):
            path.unlink()
        assert_array_equal(self.call("p")["Y"], [0.5, 2.5, 4.5])

    def test_the_backward_pass(self):
        self.mc(self.write("p.m", "X : [n=3] ⋄ I : [] int ⋄ Y ← X × X[n=I]"), "--vjp", "-o", "p.so")
        (adjoint,) = self.call("p", np.array([1.0, 2, 3]), np.array(1), np.array([1.0, 10, 100])).values()
        assert_array_equal(adjoint, [2, 20 + 321, 200])

    def test_the_backward_pass_with_varying_sizes(self):
        source = "axis b ≤ 6, t ≤ 200 ⋄ X : [b, t] ⋄ Y ← mean[t] X²"
        self.mc(self.write("p.m", source), "--vjp", "-o", "p.so")
        for b, t in [(1, 1), (3, 7), (6, 200)]:
            x, δy = np.arange(1.0, 1 + b * t).reshape(b, t), np.arange(2.0, 2 + b)
            (adjoint,) = self.call("p", x, δy, sizes={"b": b, "t": t}).values()
            assert_allclose(adjoint, 2 * x * δy[:, None] / t)

    def test_the_backward_pass_fits_its_memory_at_every_size(self):
        source = (
            "axis t ≤ 3000, u = 500 ⋄ X : [t] ⋄ h ← uniform[u]\nfor t { h ← sin (h + X[t]) ⋄ S[t] ← +/h }\noutput S"
        )
        self.mc(self.write("p.m", source), "--vjp", "-o", "plain.so")
        self.mc("p.m", "--vjp", "--memory=1M", "-o", "lean.so")
        for t in [1, 7, 1009, 3000]:
            x, δs = np.cos(np.arange(t) * 1.0), np.sin(1.0 + np.arange(t))
            (lean,), (plain,) = (self.call(stem, x, δs, sizes={"t": t}).values() for stem in ["lean", "plain"])
            assert_allclose(lean, plain, rtol=1e-10, atol=1e-10)
        self.assertIn("the loop over t", self.mc("p.m", "--vjp", "--memory=60K", "-o", "none.so", status=1).stderr)

    def test_the_backward_pass_refuses_state(self):
        self.assertIn("state", self.mc(HERE / "programs/cache.m", "--vjp", "-o", "p.so", status=1).stderr)

    def test_both_passes_keep_assertions(self):
        program = self.write("p.m", 'X : [n=2]\nassert X > 0, "only positive numbers"\nY ← ⍟ X')
        for stem, flags, adjoints in [("forward", [], []), ("backward", ["--vjp"], [np.ones(2)])]:
            self.mc(program, *flags, "-o", f"{stem}.so")
            self.assertEqual(len(self.call(stem, np.array([1.0, 2]), *adjoints)), 1)
            message = self.call(stem, np.array([1.0, -2]), *adjoints, status=1)
            self.assertRegex(message, r"^p\.m:2:.*only positive numbers")

    def test_an_unfit_processor_is_a_return_code(self):
        features = Path("/proc/cpuinfo").read_text().split()
        if platform.machine() == "x86_64":
            lacking = "bdver2" if "xop" not in features else "x86-64-v4"
        elif "cssc" not in features:
            lacking = "ampere1b"
        else:
            self.skipTest("this processor may have every extension")
        self.mc(HERE / "programs/noise.m", f"--cpu={lacking}", "-o", "noise.so")
        self.assertIn(lacking, self.call("noise", status=4))
        self.assertIn("error[bad-cpu]", self.mc(HERE / "programs/noise.m", f"--cpu={lacking}", status=1).stderr)

    def test_a_failure_leaves_the_old_files_whole(self):
        self.mc(self.write("p.m", "Y ← 1.5"), "-o", "p.so")
        before = {path.name: path.read_bytes() for path in self.folder.iterdir()}
        other = HERE / "programs/noise.m"
        self.assertIn("TMPDIR", self.mc(other, "-o", "p.so", status=1, env={"TMPDIR": "absent"}).stderr)
        self.assertIn("save", self.mc("-", "-o", "p.so", status=1, input='Y ← 1\nsave "y.npy" Y').stderr)
        self.assertIn("file-write", self.mc(other, "-o", "absent/p.so", status=1).stderr)
        self.assertEqual({path.name: path.read_bytes() for path in self.folder.iterdir()}, before)


if __name__ == "__main__":
    unittest.main()
