"""The mathematics of random programs, read back by school rules, has the programs' values."""

import os
import unittest

import numpy as np
from layers import Layers
from mc_case import McCase
from programs import COUNTED, DATA, SIZES, Program
from school import Reader

STYLES = ["index", "matrix", "ledger", "short"]
FIRST_SEED = int(os.environ.get("FIRST_SEED", "0"))


class ReadBack(McCase):
    def check(self, programs, *options, tolerance=1e-7, styles=STYLES):
        finite = outputs = 0
        for seed, program in programs:
            self.write("random.m", program.text())
            expected = self.outputs("random.m", "--engine=reference")
            # Where the program itself meets a pole, only ∇ has a rule for 0 × ∞.
            has_pole = not all(np.isfinite(array.astype(float)).all() for array in expected.values())
            outputs += len(expected)
            if has_pole and "∇" in program.text():
                continue
            finite += sum(np.isfinite(array.astype(float)).all() for array in expected.values())
            for style in styles:
                with self.subTest(seed=seed, style=style):
                    reader = Reader(style, SIZES | COUNTED, DATA, program.inputs)
                    reader.read(self.mc("random.m", "--emit=latex", f"--math={style}", *options).stdout)
                    for name, array in expected.items():
                        source = next(line for line in reversed(program.lines) if name in line)
                        values = array.astype(float).ravel()
                        np.testing.assert_allclose(
                            reader.values(name, program.axes.get(name, "")),
                            values,
                            tolerance,
                            tolerance,
                            err_msg=source,
                        )
        self.assertGreater(finite, outputs / 2)

    @staticmethod
    def programs(count, *steps, varying=False):
        for seed in range(FIRST_SEED, FIRST_SEED + count):
            program = Program(seed, varying)
            for step, *arguments in steps:
                step(program, *arguments)
            yield seed, program

    def test_expressions(self):
        self.check(self.programs(12, [Program.add_statements, 24, 4], [Program.add_loop], [Program.add_update]))

    def test_functions(self):
        self.check(self.programs(8, [Program.add_functions], [Program.add_statements, 12, 3], [Program.add_loop]))

    def test_varying_sizes(self):
        self.check(self.programs(8, [Program.add_statements, 24, 3], [Program.add_loop], varying=True))

    def test_stopping_and_choosing(self):
        for varying in (False, True):
            self.check(self.programs(6, [Program.add_control], varying=varying))

    def test_sorting_groups_and_linear_algebra(self):
        self.check(self.programs(8, [Program.add_matrices], [Program.add_statements, 20, 2]))

    def test_adjoints_of_sorting_groups_and_linear_algebra(self):
        steps = [Program.add_matrices], [Program.add_statements, 6, 2], [Program.add_gradients]
        self.check(self.programs(8, *steps), "--derivative=vj", "--derivative=s")

    @staticmethod
    def layers(count, *steps):
        for seed in range(FIRST_SEED, FIRST_SEED + count):
            program = Layers(seed)
            for step in steps:
                step(program)
            yield seed, program

    def test_layers_of_matrices(self):
        self.check(self.layers(12, Layers.add_layers, Layers.add_attention), styles=["matrix"])

    def test_adjoints_of_layers(self):
        programs = self.layers(6, Layers.add_attention, Layers.add_convolution, Layers.add_gradients)
        self.check(programs, "--derivative=vj", "--derivative=s", styles=["index", "matrix"])

    def test_layers_need_no_indices_for_rows_or_columns(self):
        for seed, program in self.layers(12, Layers.add_layers, Layers.add_attention):
            latex = self.mc(self.write("layers.m", program.text()), "--emit=latex", "--math=matrix").stdout
            self.assertNotRegex(latex, r"\\mathrm\{out\w\}_\{[bg,]*[ijkn]", seed)

    def differentiated(self, count):
        steps = [Program.add_functions], [Program.add_statements, 3, 3], [Program.add_loop], [Program.add_gradients]
        return self.programs(count, *steps)

    def test_derivatives_are_slopes(self):
        self.check(self.differentiated(4), tolerance=1e-4)

    def test_adjoint_equations(self):
        self.check(self.differentiated(12), "--derivative=vj", "--derivative=s")


if __name__ == "__main__":
    unittest.main()
