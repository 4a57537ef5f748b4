"""`--emit=cost`, against counts that are worked out from the programs' sizes."""

import json
import math
import re
import struct
import unittest
from collections import namedtuple

import numpy as np
from mc_case import ROOT, McCase

Row = namedtuple("Row", "line text parameters operations stored")
UNITS = {"B": 1, "KiB": 2**10, "MiB": 2**20, "GiB": 2**30}
SIZE = r"[\d.]+ \w*B"
ROW = re.compile(rf" *(\S+)  (.*?) +([\d,]+|-) +([\d,]+|-) +({SIZE}|-)")


def count(text):
    return 0 if text == "-" else int(text.replace(",", ""))


def size(text):
    return 0 if text == "-" else float(text.split()[0]) * UNITS[text.split()[1]]


def rows(table):
    found = [ROW.fullmatch(line).groups() for line in table.splitlines()[1:]]
    return [Row(line, text, count(held), count(done), size(stored)) for line, text, held, done, stored in found]


class Report:
    def __init__(self, text):
        statements, *functions, self.totals = text.split("\n\n")
        self.statements = rows(statements)
        self.functions = rows(functions[0]) if functions else []
        self.parameters = self.total(r"parameters +([\d,]+)")
        self.differentiated = self.total(r"which ([\d,]+)[^,]* are differentiated")
        self.operations = self.total(r"operations +(?:at most )?([\d,]+)")
        self.products = self.total(r"which ([\d,]+)[^,]* are in products")
        self.is_bound = "at most" in self.totals
        self.stored, self.peak, self.inputs, self.outputs, self.working = map(size, re.findall(SIZE, self.totals))

    def total(self, pattern):
        found = re.search(pattern, self.totals)
        return count(found[1]) if found else 0

    def __getitem__(self, start):
        (row,) = (row for row in self.statements + self.functions if row.text.strip().startswith(start))
        return row


class Case(McCase):
    def cost(self, program, *options):
        return self.cost_of(self.write("f.m", program), *options)

    def cost_of(self, path, *options):
        return Report(self.mc(path, "--emit=cost", *options).stdout)

    def zeros(self, name, shapes, dtype="F32", width=4):
        """A safetensors file whose data are a hole."""
        header, end = {}, 0
        for key, shape in shapes.items():
            begin, end = end, end + width * math.prod(shape)
            header[key] = {"dtype": dtype, "shape": shape, "data_offsets": [begin, end]}
        text = json.dumps(header).encode()
        text += b" " * (-len(text) % 8)
        with open(self.folder / name, "wb") as file:
            file.write(struct.pack("<Q", len(text)) + text)
            file.truncate(8 + len(text) + end)
        return self.folder / name


class Operations(Case):
    def test_each_kind(self):
        inputs = "A : [i=3, j=5]\nB : [j, k=7]\nS : [r=6, c=6]\nv : [r]\nN : [i] int\nK : [w=2]\n"
        for expression, expected in {
            "A +.× B": 2 * 3 * 5 * 7,
            "A ∘.× K": 3 * 5 * 2,
            "tanh (1 + A)": 2 * 15,
            "+/[j] A": 15,
            "⌈\\[j] A": 15,
            "N × N": 3,
            "⌽[j] A": 0,
            "A[j = 4 − ⍳[j]]": 0,
            "K +.×[w] ⧉[j → p + w] A": 2 * 2 * 3 * 4,
            "⍋[k] B": 5 * 7 * 3,
        }.items():
            with self.subTest(expression):
                self.assertEqual(self.cost(f"{inputs}Y ← {expression}\noutput Y").operations, expected)

    def test_what_is_unused_or_repeated_is_free(self):
        cost = self.cost("X : [i=10]\nunused ← sin X\nA ← *X\nB ← *X\noutput A, B")
        self.assertEqual((cost.operations, cost["A"].operations), (10, 10))

    def test_loops_multiply_what_they_cannot_hoist(self):
        cost = self.cost(
            "X : [i=10]\naxis a = 3, b = 7\nH ← X\n"
            "for a {\n  E ← *X\n  H ← H × E\n  for b {\n    H ← sin H\n  }\n}\noutput H"
        )
        counts = [cost[row].operations for row in ("E ←", "H ← H", "H ← sin", "for b", "for a")]
        self.assertEqual(counts, [10, 30, 210, 210, 250])
        self.assertFalse(cost.is_bound)

    def test_a_count_may_pass_64_bits(self):
        cost = self.cost("H : [i=1024]\naxis a = 1073741824, b = 1073741824\nfor a { for b { H ← sin H } }\noutput H")
        self.assertEqual(cost.operations, 2**70)

    def test_a_loop_that_may_stop_counts_to_its_bound(self):
        cost = self.cost("H : [i=10]\nfor k ≤ 50 {\n  H ← sin H\n} until (+/H) < 1\noutput H")
        self.assertEqual(cost["H ← sin"].operations, 500)
        self.assertTrue(cost.is_bound)

    def test_a_varying_size_is_its_bound_until_it_is_chosen(self):
        program = "axis t ≤ 64\nX : [t, d=8]\nY ← sin X\noutput Y"
        bound, chosen = self.cost(program), self.cost(program, "--shape", "X=5,8")
        self.assertEqual((bound.operations, bound.is_bound), (64 * 8, True))
        self.assertEqual((chosen.operations, chosen.is_bound, chosen.peak), (5 * 8, False, 2 * 5 * 8 * 8))

    def test_a_weave_counts_each_slice(self):
        cost = self.cost("X : [n=6, i=10]\nf x ← +/[i] sin x\nY ← f¨[n] X\noutput Y")
        self.assertEqual(cost["f x"].operations, 6 * 20)

    def test_a_derivative_is_laid_at_the_statement_that_it_goes_through(self):
        cost = self.cost(
            "X : [n=6, i=5]\nU : [i, j=4]\nV : [j, k=3]\nH ← X +.× U\nY ← H +.× V\nL ← total sin Y\n"
            "G ← ∇(U V) L\noutput L, G"
        )
        self.assertEqual((cost["H"].operations, cost["Y"].operations), (2 * 2 * 6 * 5 * 4, 3 * 2 * 6 * 4 * 3))
        self.assertEqual((cost.parameters, cost.differentiated), (32, 32))

    def test_a_gradient_that_leaves_its_loop_keeps_its_line(self):
        cost = self.cost(
            "H : [n=2, i=32]\nW : [i′, i]\naxis t = 50\nfor t {\n  Z ← W +.×[i] H\n  H ← tanh ρ[i′→i] Z\n}\n"
            "G ← ∇W total H\noutput G"
        )
        self.assertEqual(cost.products, 3 * 50 * 2 * 2 * 32 * 32)
        self.assertGreaterEqual(cost["Z ←"].operations, cost.products)

    def test_checkpoints_trade_operations_for_memory(self):
        program = (
            "axis t = 2500\nH : [n=32, i=32]\nW : [i′, i]\nfor t { H ← sin ρ[i′→i] (W +.×[i] H) }\n"
            "G ← ∇W total H\noutput G"
        )
        plain, small = self.cost(program), self.cost(program, "--memory=4M")
        self.assertGreater(plain.peak, 2500 * 32 * 32 * 8)
        self.assertLess(small.peak, 4 * 2**20)
        forward = 2500 * 2 * 32**3
        self.assertEqual(plain.products, 3 * forward)
        self.assertGreaterEqual(small.products, 4 * forward)
        self.assertIn("checkpoints", small.totals)

    def test_a_call_of_a_library_counts_the_change_of_its_state(self):
        program = "X : [i=10]\nstate W : [i] ← normal[i]\nL ← W +.× X\nW ← W − 0.1 × ∇W L\noutput L"
        self.assertEqual(self.cost(program).operations, 10 + 20)  # the draws, and L
        call = self.cost(program, "--function")
        self.assertEqual((call.operations, call.parameters, call.inputs), (40, 10, 160))


class Functions(Case):
    def test_every_call_is_divided_among_the_statements_and_calls_inside_it(self):
        cost = self.cost(
            "inner X ← sin X\nouter X ← {\n  A ← 2 + *X\n  B ← (cos A) × inner A\n  inner B\n}\n"
            "X : [i=10]\nZ : [j=100]\nP ← outer X\nQ ← outer (P + 1)\nR ← outer Z\noutput Q, R"
        )
        counts = {"P": 60, "Q": 70, "R": 600, "outer X": 720, "A ←": 240, "B ←": 360, "inner B": 120, "inner X": 240}
        self.assertEqual({row: cost[row].operations for row in counts}, counts)
        self.assertEqual(cost.operations, 730)

    def test_a_function_inside_itself_is_charged_once(self):
        cost = self.cost("twice (f X) ← f f X\nX : [i=10]\nY ← twice ({twice ({sin ⍵}, ⍵)}, X)\noutput Y")
        self.assertEqual(cost["twice (f"].operations, 40)

    def test_used_files_and_the_prelude_are_named(self):
        self.write("layers.m", "\nW : [i=3, j=4] ← normal[i, j]\nlayer X ← relu (W +.× X)\n")
        cost = self.cost('use "layers.m"\nX : [j]\nG ← ∇W total layer X\noutput G')
        self.assertEqual(
            [cost[row].line for row in ("W :", "layer X", "relu")], ["layers.m:2", "layers.m:3", "prelude"]
        )
        self.assertEqual(cost["layer X"].parameters, 12)


class Parameters(Case):
    def test_a_weight_counts_once_however_it_is_trained(self):
        start = "axis s = 3\nX : [i=5]\nW ← normal[i]\nb : [i] ← 0\nc ← b\nloss (W b c) ← total sin (c + b + W × X)\n"
        step = "(W b c) ← (W b c) − ∇(W b c) loss (W b c)\n"
        loop = f"for s {{ {step} }}\n"
        for training in step, step * 2, loop, loop * 2, loop + step:
            with self.subTest(training):
                self.assertEqual(self.cost(f"{start}{training}output W").parameters, 15)

    def test_an_input_with_a_default_may_be_a_weight(self):
        for options in [], ["--function"]:
            cost = self.cost("input W : [i=5] ← 1\nG ← ∇W total sin W\noutput G", *options)
            self.assertEqual(cost.parameters, 5)

    def test_named_weights_count_once(self):
        self.zeros("w.safetensors", {"w": [2, 5]})
        program = (
            'X : [i=5]\nW : [i, o=3]\nS : [layer, i] ← load "w.safetensors" "w"\nT ← S[layer=0]\n'
            "P ← (a: normal[o], b: normal[i])\nW ← 2 × W\nY ← P.a + (P.b + T × X) +.× W\noutput Y"
        )
        for names, count in ("W", 15), ("W,W,S,T", 15), ("P", 8), ("P.a,W", 18):
            with self.subTest(names):
                self.assertEqual(self.cost(program, "--weights", names).parameters, 10 + count)
        self.assertIn("no such value", self.mc("f.m", "--emit=cost", "--weights=Q", status=1).stderr)

    def test_a_value_on_the_way_is_no_weight(self):
        self.assertEqual(self.cost("X : [i=5]\nH ← sin X\nG ← ∇H total H²\noutput G").parameters, 0)

    def test_data_sets_are_not_weights_but_frozen_weights_are(self):
        np.save(self.folder / "x.npy", np.ones((7, 5)))
        self.zeros("w.safetensors", {"w": [5], "v": [5]})
        cost = self.cost(
            'X : [n, i] ← load "x.npy"\nW : [i] ← load "w.safetensors" "w"\nV : [i] ← load "w.safetensors" "v"\n'
            "G ← ∇W total sin (X +.× (V + W))\noutput G"
        )
        self.assertEqual((cost.parameters, cost.differentiated), (10, 5))

    def test_a_statement_has_the_slices_that_it_reads(self):
        self.zeros("w.safetensors", {"w": [4, 6]})
        cost = self.cost(
            'W : [layer, i] ← load "w.safetensors" "w"\nX : [i]\nrow : [] int\nA ← X × W[layer=0]\n'
            "for layer { X ← X × W[layer] }\nB ← W[layer=row]\nC ← sin B\noutput A, X, C"
        )
        self.assertEqual([cost[row].parameters for row in ("A", "for", "B", "C")], [6, 24, 24, 0])
        self.assertEqual(cost.parameters, 24)


class Memory(Case):
    def test_what_is_fused_is_not_stored(self):
        cost = self.cost("X : [i=128]\nA ← sin X\nB ← A + 1\noutput B", "--precision=f32")
        self.assertEqual([cost[row].stored for row in "XAB"], [512, 0, 512])
        self.assertEqual((cost.stored, cost.peak, cost.inputs, cost.outputs), (1024, 1024, 512, 512))

    def test_attention_never_stores_its_scores(self):
        cost = self.cost(
            "Q : [q=4096, d=16]\nK : [k=4096, d]\nV : [k, v=16]\nS ← Q +.×[d] K\nA ← (softmax[k] S) +.× V\noutput A",
            "--threads=2",
        )
        self.assertEqual((cost["S"].operations, cost["S"].stored), (2 * 4096 * 4096 * 16, 0))
        self.assertLess(cost.peak, 4096 * 4096)

    def test_the_peak_is_what_a_run_needs(self):
        program = "axis i = 300, j = 400\nX ← normal[i, j]\nY ← (X +.×[j] ρ[i→i′] X) +.×[i] X\noutput Y"
        needs = re.search(
            f"needs ({SIZE})", self.mc(self.write("f.m", program), "--memory=1K", "--threads=1", status=1).stderr
        )
        self.assertEqual(self.cost(program, "--threads=1").peak, size(needs[1]))

    def test_narrow_weights_keep_their_width(self):
        self.zeros("w.safetensors", {"w": [32, 64]}, "BF16", 2)
        key = struct.pack("<Q", 1) + b"w"
        header = b"GGUF" + struct.pack("<IQQ", 3, 1, 0) + key + struct.pack("<IQQIQ", 2, 64, 32, 2, 0)
        (self.folder / "w.gguf").write_bytes(header + bytes(-len(header) % 32 + 64 * 18))  # 64 blocks of Q4_0
        for file, stored in ("w.safetensors", 2 * 2048), ("w.gguf", 64 * 18):
            cost = self.cost(f'precision f32\nW : [i, j] ← load "{file}" "w"\nX : [j]\nY ← W +.× X\noutput Y')
            self.assertEqual((cost.parameters, cost.products), (2048, 4096))
            self.assertAlmostEqual(cost.inputs, stored + 4 * 64, delta=6)


class Models(Case):
    def test_resnet_18(self):
        convolutions = [("conv1", "bn1", [64, 3, 7, 7], 112)]
        before = 64
        for stage, (width, side) in enumerate([(64, 56), (128, 28), (256, 14), (512, 7)], 1):
            if width != before:
                name = f"layer{stage}.0.downsample"
                convolutions.append((f"{name}.0", f"{name}.1", [width, before, 1, 1], side))
            for block, n in (0, 1), (0, 2), (1, 1), (1, 2):
                name = f"layer{stage}.{block}"
                convolutions.append((f"{name}.conv{n}", f"{name}.bn{n}", [width, before, 3, 3], side))
                before = width
        shapes = {"fc.weight": [1000, 512], "fc.bias": [1000]}
        for name, norm, shape, _ in convolutions:
            shapes[f"{name}.weight"] = shape
            shapes |= {f"{norm}.{stat}": shape[:1] for stat in ("weight", "bias", "running_mean", "running_var")}
        weights = self.zeros("w.safetensors", shapes)
        cost = self.cost_of(ROOT / "bench/models/resnet18.m", f"-Dweights={weights}", "--shape", "Images=1,3,224,224")
        self.assertEqual(cost.parameters, 11_689_512 + 2 * 4800)  # the published count, and the running statistics
        self.assertEqual(cost.products, 2 * (512_000 + sum(math.prod(shape) * n * n for *_, shape, n in convolutions)))
        self.assertEqual(cost["W same"].operations, 13 * 2 * 64 * 64 * 9 * 56 * 56)
        self.assertEqual(sum(row.operations for row in cost.statements), cost.operations)


class CommandLine(Case):
    def test_it_writes_to_a_file(self):
        path = self.write("f.m", "X : [i=3]\nY ← sin X\noutput Y")
        self.mc(path, "--emit=cost", "-o", "cost.txt")
        self.assertEqual(Report((self.folder / "cost.txt").read_text("utf-8")).operations, 3)

    def test_faults_are_reported(self):
        path = self.write("f.m", "Y ← sin X")
        self.assertIn("f.m:1:", self.mc(path, "--emit=cost", status=1).stderr)
        self.assertIn("--only", self.mc(path, "--emit=cost", "--only", "Y", status=2).stderr)


if __name__ == "__main__":
    unittest.main()
