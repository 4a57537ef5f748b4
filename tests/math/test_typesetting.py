"""The LaTeX compiles with pdfLaTeX and parses in KaTeX.

It takes the stones, the LSTM and the programs beside it. With EVERY_PROGRAM=1 it takes
every example and language test that checks.
"""

import json
import os
import re
import subprocess
import unittest

from mc_case import MC, ROOT, McCase

STYLES = ["index", "matrix", "ledger", "short"]
KATEX = """
const katex = require("/usr/share/javascript/katex/katex.min.js");
const strict = code => code == "unicodeTextInMathMode" ? "error" : "ignore";
for (const [name, latex] of JSON.parse(require("fs").readFileSync(0, "utf8"))) {
  try {
    katex.renderToString(latex, {displayMode: true, strict});
  } catch (error) {
    console.log(name, error.message);
  }
}
"""
AWKWARD = r"100% of <b> & \x_1 $5 #1 {a} ~b ^c --d σ M̂ é ⍟ 漢 \end{document} \input{secret}"


def fragments(path, *variants):
    """The LaTeX of a program for each list of arguments. Nothing for one that mc refuses."""
    for arguments in variants:
        run = subprocess.run([MC, path, "--emit=latex", *arguments], capture_output=True, encoding="utf-8")
        assert run.returncode == 0 or "error[" in run.stderr, f"{path}: {run.stderr}"
        if run.returncode != 0:
            return
        yield f"{path.name} {' '.join(arguments)}", run.stdout


class Typesetting(McCase):
    def pdflatex(self, document):
        self.write("page.tex", document)
        run = subprocess.run(
            ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-draftmode", "page.tex"],
            cwd=self.folder,
            capture_output=True,
            encoding="latin-1",
        )
        self.assertEqual(run.returncode, 0, run.stdout[-2000:])
        return run.stdout

    def katex(self, named):
        run = subprocess.run(["node", "-e", KATEX], input=json.dumps(named), capture_output=True, text=True, check=True)
        self.assertEqual("".join(line for line in run.stdout.splitlines(True) if "KaTeX parse" in line), "")

    def test_programs(self):
        paths = [*sorted(ROOT.glob("stones/*.m")), ROOT / "examples/lstm.m"]
        styles = [[f"--math={style}"] for style in STYLES]
        named = [fragment for path in paths for fragment in fragments(path, *styles)]
        self.assertEqual(len(named), 44)
        for path in paths:
            named += fragments(path, *([*style, "--derivative=W"] for style in styles))
        self.assertEqual(len(named), 44 + 20)
        if os.environ.get("EVERY_PROGRAM"):
            for path in sorted([*ROOT.glob("examples/**/*.m"), *ROOT.glob("tests/language/*/*.m")]):
                named += fragments(path, *styles)
        self.katex(named)
        # A fragment needs nothing but amsmath, unless a name is in a script that pdfLaTeX lacks.
        body = "\n".join(f"\\typeout{{{name}}}\n{latex}" for name, latex in named if latex.isascii())
        self.pdflatex(f"\\documentclass{{article}}\\usepackage{{amsmath}}\\begin{{document}}\n{body}\\end{{document}}")
        print(f"{len(named)} fragments, of which {sum(not latex.isascii() for _, latex in named)} need XeLaTeX")

    def test_the_programs_in_these_folders(self):
        variants = [[f"--math={style}"] for style in STYLES]
        paths = sorted(ROOT.glob("tests/math/*/*.m"))
        named = [fragment for path in paths for fragment in fragments(path, *variants)]
        self.assertEqual(len(named), len(STYLES) * len(paths))
        self.katex(named)
        body = "\n".join(latex for _, latex in named)
        self.pdflatex(f"\\documentclass{{article}}\\usepackage{{amsmath}}\\begin{{document}}\n{body}\\end{{document}}")

    def test_shapes_in_the_index_style(self):
        self.write("twice.m", "f X ← total X\nA : [a=2]\nB : [a, b=3]\nP ← f A\nQ ← f B\n")
        fragment = self.mc("twice.m", "--emit=latex").stdout
        self.assertIn(r"\textcolor{maroon}", fragment)
        self.katex([("twice.m", fragment)])
        self.pdflatex(rf"\documentclass{{article}}\usepackage{{amsmath}}\begin{{document}}{fragment}\end{{document}}")
        self.pdflatex(self.mc("twice.m", "--emit=latex", "--standalone").stdout)

    def test_an_incoming_adjoint_stays_a_symbol(self):
        self.write("layer.m", "input δt ← 0.5\nZ : [i=3]\nP ← softmax[i] (δt × Z)\nT ← (P, Z²)\noutput P, T\n")
        latex = self.mc("layer.m", "--emit=latex", "--derivative=Z").stdout.replace("&", "")
        self.assertIn(r"\delta P \in \mathbf{R}^{N}", latex)
        self.assertIn(r"\delta T \in (\mathbf{R}^{N}, \mathbf{R}^{N})", latex)
        self.assertIn(r"\delta t = 0.5", latex)

    def test_only_picks_among_the_adjoints(self):
        def left_sides(only):
            latex = self.mc(ROOT / "stones/01-one-neuron.m", "--emit=latex", "--derivative=W", "--only", only).stdout
            return [row.split("&")[0].strip() for row in latex.splitlines() if "&" in row]

        self.assertEqual(left_sides("δW"), [r"\delta W"])
        self.assertEqual(left_sides("L,δW"), ["L", r"\delta W"])
        self.assertGreater(len(left_sides("L")), 2)

    def test_only_the_adjoint_of_a_tuple_shows_its_leaves(self):
        self.write("tuple.m", "X : [i] ← 1 2\nΘ ← (w: 3.0, b: 1.0)\nL ← +/ (Θ.b + Θ.w × X)²\nΘ ← Θ − ∇Θ L")
        latex = self.mc("tuple.m", "--emit=latex", "--derivative=Θ", "--only=δΘ").stdout
        self.assertEqual(len(re.findall(r"^ *\\delta.*&=", latex, re.MULTILINE)), 2, latex)

    def test_continued_lines_stay_inside_the_margin(self):
        axes = "sample=60000 row=28 col=28 test=10000 epoch=3 batch=100 part=600 class=10 c1=12 c2=24 ky=5 kx=5"
        axes += " py=2 px=2 y2=7 x2=7 y1=14 x1=14 picture=100"
        sums = "\n".join(f"  S ← S + mean ⍳[{axis}]" for axis in axes.split())
        self.write("long.m", f"S ← 0\nfor step = 2 {{\n{sums}\n}}\n")
        document = self.mc("long.m", "--emit=latex", "--standalone").stdout
        self.assertIn(r"&\qquad\quad {}", document)
        self.assertNotIn("Overfull", self.pdflatex(document))

    def test_a_spelling_alone_is_no_meaning(self):
        self.write("spelt.m", "axis key = 2 ⍝ $s$\nX : [key] ← 1 2\n")
        self.assertNotIn("Meaning", self.mc("spelt.m", "--emit=latex", "--standalone").stdout)

    def test_text_stays_text(self):
        self.write("odd.m", f"⍝ {AWKWARD}\n⍝ {AWKWARD}\naxis i = 2 ⍝ {AWKWARD}\nX : [i] ← 1 2 ⍝ {AWKWARD}\n")
        document = self.mc("odd.m", "--emit=latex", "--math=ledger", "--standalone").stdout
        self.assertEqual(document.count(r"100\% of \textless{}b\textgreater{} \& \textbackslash{}x\_1 \$5 \#1"), 4)
        self.pdflatex(document)
        self.katex([("odd.m", self.mc("odd.m", "--emit=latex", "--math=ledger").stdout)])

    def test_names_of_every_kind(self):
        names = ["Ŷ", "β₁", "h_t", "token′", "x′′", "M̂₂′", "learning_rate", "Μ", "größe", "δW1", "θ_max", "ĩ", "dθ"]
        lines = [f"{name} : [kernel-y=2] ← 1 2\nS ← +/ {name}²" for name in names if name != "größe"]
        self.write("names.m", "\n".join([*lines, "größe ← 2", "скорость ← größe"]))
        for style in STYLES:
            self.katex([(style, self.mc("names.m", "--emit=latex", f"--math={style}").stdout)])
            document = self.mc("names.m", "--emit=latex", f"--math={style}", "--standalone").stdout
            self.assertIn(r"\text{скорость}", document)
            self.pdflatex(document)


if __name__ == "__main__":
    unittest.main()
