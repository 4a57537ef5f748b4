"""Past each limit, mc gives a named diagnostic, soon. Below it, mc gives the answer."""

import gzip
import io
import json
import resource
import struct
import unittest
import zipfile

import numpy as np
from mc_case import McCase

MEMORY = 8 * 10**9
ENGINES = ["--engine=jit", "--engine=reference"]
LONG = 100_000


def capped(seconds):
    """Caps the processor's time rather than the clock's, so that a busy machine makes no difference."""

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))

    return cap


def lines(*parts):
    return "".join(f"{line}\n" for part in parts for line in ([part] if isinstance(part, str) else part))


def npy_header(shape):
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": "<f8", "fortran_order": False, "shape": shape})
    return header.getvalue()


class LimitCase(McCase):
    def refused(self, source, name, *arguments):
        self.write("f.m", source)
        errors = self.mc("f.m", "--threads=2", *arguments, status=1, preexec_fn=capped(15)).stderr
        self.assertRegex(errors, rf"^f\.m:\d+:\d+: error\[{name}\]")
        self.assertLess(len(errors), 50_000)
        return errors

    def answers(self, source, wanted):
        """X is 0.5, and comes from outside so that the work on it is not folded away."""
        self.write("f.m", f"X : []\n{source}")
        for engine in ENGINES:
            with self.subTest(engine):
                run = self.mc("f.m", "--threads=2", "--json", "--in", "X=0.5", engine, preexec_fn=capped(60))
                np.testing.assert_allclose(json.loads(run.stdout)["Y"]["values"], wanted, rtol=1e-9)


class Nesting(LimitCase):
    def test_200000_brackets_of_each_kind(self):
        for before, after in ["()", "{}", ("X[a=", "]"), ("(1, ", ")"), ("for a {", "}")]:
            with self.subTest(before):
                self.refused(f"{before * 200_000}1{after * 200_000}", "too-deep")

    def test_200000_weaves(self):
        self.refused("Y ← sin" + "¨[i]" * 200_000 + " ⍳[i=2]", "too-deep")

    def test_brackets_that_never_close(self):
        self.refused("Y ← " + "(" * 200_000, "too-deep")

    def test_brackets_below_the_limit(self):
        self.answers(f"Y ← {'(X + ' * 990}X{')' * 990}", 495.5)

    def chain_of_calls(self, depth):
        functions = (f"f{n + 1} X ← 1 + f{n} X" for n in range(depth))
        return lines("f0 X ← X", functions, f"Y ← f{depth} X")

    def test_calls_past_the_limit(self):
        self.refused("X ← 1\n" + self.chain_of_calls(20_000), "too-deep")

    def test_calls_below_the_limit(self):
        self.answers(self.chain_of_calls(990), 990.5)

    def test_a_tuple_in_a_tuple(self):
        self.refused(lines("T ← (1, 2)", ["T ← (T, 1)"] * 5000), "too-deep")


class Explosions(LimitCase):
    def test_50_functions_that_each_call_the_last_twice(self):
        for start, body in [("sin X", "f{0} f{0} X"), ("X", "f{0} f{0} X"), ("X", "(f{0} X) + f{0} X")]:
            with self.subTest(start=start, body=body):
                functions = (f"f{n + 1} X ← {body.format(n)}" for n in range(50))
                self.refused(lines("input X ← 1", f"f0 X ← {start}", functions, "Y ← f50 X"), "too-many-nodes")

    def test_doubled_calls_that_make_few_new_nodes(self):
        for body in ["+/ " + "1 " * 50_000, "1 + " * 50_000 + "1"]:
            with self.subTest(body[:8]):
                functions = (f"f{n + 1} X ← f{n} f{n} X" for n in range(50))
                self.refused(lines(f"f0 X ← {body}", functions, "Y ← f50 1"), "too-many-nodes")

    def test_a_tuple_doubled_60_times(self):
        self.refused(lines("T ← (1, 2)", ["T ← (T T)"] * 60), "too-many-leaves")

    def test_an_axis_unstacked_into_too_many_leaves(self):
        self.refused("T ← unstack[a] ⍳[a=1000000000]", "too-many-leaves")

    def test_a_derivative_of_the_60th_order(self):
        self.refused(lines("input X ← 1", "Y ← *sin (X × tanh X)", ["Y ← ∇X Y"] * 60), "too-many-nodes")

    def test_only_20_errors_are_shown(self):
        errors = self.refused(lines(f"Y{n} ← missing{n}" for n in range(LONG)), "unknown-name")
        self.assertEqual(errors.count(": error["), 20)


class Sizes(LimitCase):
    def test_a_size_that_takes_10_to_the_12_elements_to_work_out(self):
        self.refused("axis n = ⌈/⍳[a=1e12]", "too-large")
        self.refused("A ← ⍳[i=3e3] ∘.+ ⍳[k=3e3]\naxis n = ⌈/[…] (A +.×[k] ρ[i→i′] A)", "too-large")

    def test_a_size_that_takes_a_few(self):
        self.answers("axis n = +/⍳[a=1000]\nY ← X × ≢[n]", 249750)

    def outer_product(self, count, size):
        return lines("Y ← 1", (f"Y ← Y ∘.+ ⍳[a{n}={size}]" for n in range(count)))

    def test_64_axes(self):
        self.answers(self.outer_product(64, 1), 1)

    def test_65_axes(self):
        self.refused(self.outer_product(65, 1), "too-many-axes")

    def test_sizes_that_overflow_64_bits(self):
        for source in [
            self.outer_product(3, 2**32),
            "axis a = 4294967296, b = 4294967296, c ≅ a × b",
            "axis a = 4611686018427387904, b = 4611686018427387904, c ≅ a + b, d ≅ c + a",
            "axis a = 4294967296, b = 4294967296\nY ← ≢[a,b]",
            "axis a = 1e30",
            "axis a = 99999999999999999999999",
            "axis a = 4294967296 × 4294967296",
            "axis k = 3\nY ← 0 ⧉[a → p + 9223372036854775807k] ⍳[a=5]",
        ]:
            with self.subTest(source):
                self.refused(source, "[a-z-]+")

    def test_an_array_of_a_million_million_elements(self):
        for source in ["Y ← normal[a=1000000000000]", "Y : [a=1000000, b=1000000] ← 0", self.outer_product(2, 2**31)]:
            for engine in ENGINES:
                with self.subTest(source=source, engine=engine):
                    self.assertIn("a", self.refused(source, "out-of-memory", engine))

    def test_a_tape_larger_than_memory(self):
        source = """
axis step = 10000000, unit = 10000
W ← normal[unit]
H ← W
for step { H ← sin (H × W) }
Y ← ∇W total H
"""
        self.assertIn("step=10000000", self.refused(source, "out-of-memory", "--engine=reference"))
        wide = source.replace("unit = 10000", "unit = 100000000")
        self.assertRegex(self.refused(wide, "out-of-memory"), "^f.m:5:.*its largest is the tape of the loop over step")

    def test_an_outer_product_need_not_fit_in_memory(self):
        self.answers("Y ← (⍳[a=1000000] ∘.× ⍳[b=1000000])[a=7, b=1000]", 7000)


class Files(LimitCase):
    def refuses_file(self, name, contents, declaration="[a]", key=""):
        (self.folder / name).write_bytes(contents)
        self.assertIn(name, self.refused(f'X : {declaration} ← load "{name}" {key}', "[a-z-]+"))

    def test_headers_that_claim_more_than_the_file_has(self):
        for count in [10, 10**9, 10**12, 2**63 - 1]:
            with self.subTest(count):
                self.refuses_file("x.npy", npy_header((count,)) + bytes(8))
                header = json.dumps({"X": {"dtype": "U8", "shape": [count], "data_offsets": [0, count]}}).encode()
                self.refuses_file("x.safetensors", struct.pack("<Q", len(header)) + header + bytes(8))
                self.refuses_file("x.safetensors", struct.pack("<Q", count) + b"{}")
        self.refuses_file("x.idx", struct.pack(">4I", 0x803, *[2**32 - 1] * 3), "[a, b, c]")

    def test_a_file_larger_than_memory(self):
        with open(self.folder / "x.npy", "wb") as sparse:
            sparse.truncate(sparse.write(npy_header((10**10,))) + 8 * 10**10)
        self.refused('X : [a] ← load "x.npy"', "out-of-memory")

    def test_gzip_that_inflates_to_16_gb_past_its_header(self):
        header = gzip.compress(struct.pack(">2I", 0x801, 10))
        self.refuses_file("x.gz", header + gzip.compress(bytes(2**24)) * 1000)

    def test_a_zip_entry_that_is_larger_than_it_says(self):
        archive = io.BytesIO()
        with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as entries:
            contents = npy_header((2,)) + bytes(2**26)
            entries.writestr("X.npy", contents)
        lie = struct.pack("<I", len(npy_header((2,))) + 16)
        self.refuses_file("x.npz", archive.getvalue().replace(struct.pack("<I", len(contents)), lie))

    def test_a_pickle(self):
        np.save(self.folder / "objects.npy", np.array([{}, None]))
        self.assertIn("pickle", self.refused('X : [a] ← load "objects.npy"', "[a-z-]+"))


class LongPrograms(LimitCase):
    """A cost that grew with the square of their length would pass the cap many times over."""

    def test_terms(self):
        self.answers(f"Y ← X{' + X' * LONG}", (LONG + 1) / 2)

    def test_functions_in_a_row(self):
        self.answers(f"Y ← {'sin ' * LONG}X", self.iterated(np.sin, 0.5, LONG))

    def test_statements(self):
        self.answers(lines("V ← X + 0 1", "Y ← V", ["Y ← Y + V"] * LONG), np.array([0.5, 1.5]) * (LONG + 1))

    def test_names(self):
        names = (f"v{n + 1} ← v{n} + {n}" for n in range(LONG))
        self.answers(lines("v0 ← X", names, f"Y ← v{LONG}"), 0.5 + sum(range(LONG)))

    def test_axes(self):
        self.answers(lines((f"axis a{n} = {n + 1}" for n in range(LONG)), f"Y ← ≢[a{LONG - 1}]"), LONG)

    def test_numbers(self):
        self.answers(f"Y ← +/ {' '.join(map(str, range(LONG)))}", sum(range(LONG)))

    def test_random_draws(self):
        source = lines("Y ← normal[i=3]", ["Y ← Y + normal[i] × uniform[i]"] * 1000)
        self.answers(source, self.outputs(self.write("plain.m", source), "--engine=reference")["Y"])

    def test_loops(self):
        loops = ["for t { Y ← Y + X }"] * 3000
        self.answers(lines("axis t = 2, u = 2", "Y ← X", "for u {", loops, "}", loops), 0.5 + 3 * 3000)

    def test_a_fault_stops_a_long_program(self):
        self.write("f.m", lines("input I ← 5", ["1"] * 600, "(⍳[i=2])[i=I]", ["2"] * 600))
        self.assertEqual(self.mc("f.m", status=1).stdout, "1\n" * 600)

    def test_fields(self):
        count = LONG // 2
        whole = ", ".join(f"f{n}: {n}" for n in range(count))
        updates = (f"P.f{n + 1} ← P.f{n + 1} + P.f{n}" for n in range(count - 1))
        self.answers(lines(f"P ← ({whole})", updates, f"Y ← X + P.f{count - 1}"), 0.5 + sum(range(count)))

    def test_a_gradient_through_statements(self):
        self.answers(lines("L ← X", ["L ← X + 0.5 × L"] * LONG, "Y ← ∇X L"), 2)

    @staticmethod
    def iterated(function, value, times):
        for _ in range(times):
            value = function(value)
        return value


if __name__ == "__main__":
    unittest.main()
