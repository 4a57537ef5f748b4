"""Texts that print, paths with numbers in them, and keys of one's own."""

import unittest

import numpy as np
from mc_case import McCase

ENGINES = ["--engine=jit", "--engine=reference"]


class Printing(McCase):
    def test_a_text_prints_as_a_line(self):
        self.write(
            "p.m",
            """
name ← "run 1"
name
"no {values here}"
x ← ¯1
for epoch = 3 {
  x ← x ÷ 3
  if epoch > 0 { "{name}, epoch {epoch}: {x} {x}" }
}
y ← {"got {⍵}" ⋄ ⍵} 7
""",
        )
        lines = [
            "run 1",
            "no {values here}",
            "run 1, epoch 1: ¯0.111111 ¯0.111111",
            "run 1, epoch 2: ¯0.037037 ¯0.037037",
        ]
        for engine in ENGINES:
            self.assertEqual(self.mc("p.m", engine).stdout.splitlines(), [*lines, "got 7"])

    def test_the_adjoint_equations_print_and_save_what_the_program_did(self):
        self.write(
            "p.m",
            """
n step W ← {
  "step"
  L ← +/ W²
  "loss {L} at {n}"
  save "w-{n}.npz" ("w.{i}": W)
  ∇W L
}
W : [i] ← 1 2
for t = 2 { W ← W − t step W }
""",
        )
        self.mc("p.m", "--emit=m", "-o", "written.m")
        printed = ["step", "loss 5 at 0", "step", "loss 5 at 1"]
        self.assertEqual(self.mc("written.m").stdout.splitlines()[:4], printed)
        self.assertEqual(dict(np.load(self.folder / "w-1.npz")), {"w.0": -1, "w.1": -2})


class Saving(McCase):
    def test_a_path_holds_whole_numbers_from_run_time(self):
        self.write("p.m", 'for a = 2 { for b = 2 { n ← b − 1 ⋄ x ← (10×a) + b ⋄ save "{a}/x{n}.npy" x } }')
        for engine in ENGINES:
            for folder in "01":
                (self.folder / folder).mkdir(exist_ok=True)
            self.mc("p.m", engine)
            saved = {str(path.relative_to(self.folder)): np.load(path) for path in self.folder.glob("*/*.npy")}
            self.assertEqual(saved, {"0/x-1.npy": 0, "0/x0.npy": 1, "1/x-1.npy": 10, "1/x0.npy": 11})
            for path in saved:
                (self.folder / path).unlink()

    def test_a_missing_folder_is_found_before_the_run(self):
        self.write("p.m", '"started"\nx ← 1\nfor t = 2 { save "absent/{t}.npy" x }')
        self.assertEqual(self.mc("p.m", status=1).stdout, "")

    def test_only_a_path_that_the_numbers_could_make_is_refused(self):
        for name in ("x-best.npy", "x-7.npy"):
            np.save(self.folder / name, 1)
        loop = 'for t = 2 {{ x : [] ← load "{}" ⋄ save "x-{{t}}.npy" x }}'
        self.mc("-", input=loop.format("x-best.npy"))
        self.assertIn("load-after-save", self.mc("-", input=loop.format("x-7.npy"), status=1).stderr)

    def test_keys_have_a_tensor_for_each_coordinate(self):
        self.write(
            "p.m",
            """
axis gate = {i, f}
A : [layer=2, d=2, gate] ← 1 2 3 4 5 6 7 8
P ← (w: A[gate=f], b: A[gate=i, d=0])
stem ← "h"
save "w.npz" ("{stem}.{layer}.{gate}": A, "p{layer}": P, "all": P.b)
""",
        )
        self.mc("p.m")
        self.assertEqual(
            {key: array.tolist() for key, array in np.load(self.folder / "w.npz").items()},
            {"h.0.i": [1, 3], "h.0.f": [2, 4], "h.1.i": [5, 7], "h.1.f": [6, 8], "all": [1, 5]}
            | {"p0.w": [2, 4], "p1.w": [6, 8], "p0.b": 1, "p1.b": 5},
        )

    def test_load_reads_the_keys_back(self):
        self.mc("-", input='A : [d=2, layer=3] ← 1 2 3 4 5 6\nsave "w.safetensors" ("layers.{layer}.A": A)')
        self.write("p.m", 'A : [d, layer] ← load "w.safetensors" "layers.{layer}.A"')
        self.assertEqual(self.outputs("p.m")["A"].tolist(), [[1, 2, 3], [4, 5, 6]])

    def test_a_run_resumes_if_there_is_a_checkpoint(self):
        self.write("p.m", 'n ← 0\nif exists "n.npy" { n ← load "n.npy" }\nn ← n + 1\nsave "n.npy" n')
        self.assertEqual([self.outputs("p.m")["n"] for _ in range(3)], [1, 2, 3])

    def test_keys_that_are_refused(self):
        for keys, words in [
            ('"a": x, x', "key in double quotes"),
            ('"a": (x x)', "one name"),
            ('"a": x + 1', "only names"),
            ('"__metadata__": x', "cannot be the key"),
            ('"a": x, "a": x', "two arrays"),
        ]:
            self.assertIn(words, self.mc("-", input=f'x ← 1\nsave "w.safetensors" ({keys})', status=1).stderr)


if __name__ == "__main__":
    unittest.main()
