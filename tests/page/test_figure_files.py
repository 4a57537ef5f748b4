"""The DOT, SVG, PDF and trace that `mc` writes, as other programs read them."""

import base64
import json
import re
import subprocess
import unittest
from xml.etree import ElementTree

import numpy as np
from mc_case import ROOT, McCase

SVG = "{http://www.w3.org/2000/svg}"


def labels(svg):
    return ["".join(text.itertext()) for text in ElementTree.fromstring(svg).iter(f"{SVG}text")]


class FigureFilesTest(McCase):
    def graphviz(self, program):
        dot = self.mc(program, "--emit=dot").stdout
        run = subprocess.run(["dot", "-Tsvg"], input=dot, capture_output=True, encoding="utf-8", check=True)
        self.assertEqual(run.stderr, "")
        return run.stdout

    def test_every_stone_is_sound_dot_and_svg_and_the_same_each_time(self):
        for stone in sorted((ROOT / "stones").glob("*.m")):
            with self.subTest(stone.name):
                self.assertGreater(len(labels(self.graphviz(stone))), 2)
                for face in ("--emit=svg", "--emit=ncd"):
                    svg = self.mc(stone, face).stdout
                    self.assertGreater(len(labels(svg)), 2)
                    self.assertEqual(self.mc(stone, face).stdout, svg)

    def test_markup_stays_text(self):
        title = r"100% of <b> & \x_1 \N ]]>"
        program = self.write("marked.m", f"⍝ {title}\x0c\nX : [i=2]\nY ← X < 1\n")
        for face in ("--emit=svg", "--emit=ncd"):
            svg = self.mc(program, face).stdout
            self.assertEqual(ElementTree.fromstring(svg).find(f"{SVG}desc").text.strip(), title)
            self.assertTrue(any("< 1" in label for label in labels(svg)))
        self.assertIn("<", "".join(labels(self.graphviz(program))))

    def test_a_program_that_computes_nothing_still_has_figures(self):
        program = self.write("empty.m", "axis i = 2\n")
        for face in ("--emit=svg", "--emit=ncd"):
            self.mc(program, face, "-o", "blank.pdf")
            self.assertEqual(self.poppler("pdftotext", "blank.pdf", "-").strip(), "")
            self.assertEqual(labels(self.mc(program, face).stdout), [])
        self.assertIn("</html>", self.mc(program, "--emit=html").stdout)

    def test_a_fault_in_one_program_leaves_the_old_page(self):
        page = self.write("page.html", "old")
        bad = self.write("bad.m", "input i ← 5\nX : [a=2] ← 1 2\nY ← X[a=i]\n")
        run = self.mc(ROOT / "stones/01-one-neuron.m", bad, "--emit=html", "-o", page, status=1)
        self.assertIn("bad.m:3", run.stderr)
        self.assertEqual(page.read_text(), "old")

    def test_a_figure_carries_its_fonts_and_a_page_has_them_once(self):
        stone = ROOT / "stones/01-one-neuron.m"
        for face in ("--emit=svg", "--emit=ncd"):
            style = ElementTree.fromstring(self.mc(stone, face).stdout).find(f"{SVG}style").text
            fonts = re.findall(r'font-family: "M Figure";.* src: url\("data:font/woff2;base64,(.*)"\); }', style)
            files = [ROOT / f"faces/page/fonts/figure{cut}.woff2" for cut in ("", "-italic", "-bold")]
            self.assertEqual([base64.b64decode(font) for font in fonts], [file.read_bytes() for file in files])
        self.assertEqual(self.mc(stone, "--emit=html").stdout.count(fonts[0]), 1)

    def test_a_file_never_holds_another_format_than_its_name_says(self):
        for face, name in [("ncd", "x.eps"), ("svg", "x.PNG"), ("latex", "x.pdf"), ("dot", "x.svg")]:
            run = self.mc(ROOT / "stones/01-one-neuron.m", f"--emit={face}", "-o", name, status=2)
            self.assertIn(f"--emit={face} writes", run.stderr)
            self.assertFalse((self.folder / name).exists())

    def poppler(self, *command):
        run = subprocess.run(command, cwd=self.folder, capture_output=True, encoding="utf-8", check=True)
        self.assertEqual(run.stderr, "")
        return run.stdout

    def test_a_pdf_is_one_page_with_the_svgs_size_and_text_and_its_own_fonts(self):
        source = (
            "axis ось = 2\nX̂ : [ось, j=3] ⋄ W₁ : [j]\nf ← {sin ⍵}\nℓₜ ← X̂ +.× W₁\nloss₂ ← f f ℓₜ\nΘ′ ← loss₂ ≤ √≢[j]\n"
        )
        program = self.write("model.m", source)
        for options in (["--emit=svg"], ["--emit=ncd", "--weights=W₁"], ["--emit=ncd", "--fused"]):
            svg = self.mc(program, *options).stdout
            self.mc(program, *options, "-o", "x.PDF")
            text = "".join(self.poppler("pdftotext", "-raw", "x.PDF", "-").split())
            self.assertEqual(text, "".join("".join(labels(svg)).split()).replace("ˆ", "\u0302"))
            width, height = (0.75 * int(ElementTree.fromstring(svg).get(side)) for side in ("width", "height"))
            self.assertRegex(
                self.poppler("pdfinfo", "x.PDF"), rf"Pages: +1\n(.*\n)*Page size: +{width:g} x {height:g} "
            )
            fonts = self.poppler("pdffonts", "x.PDF").splitlines()[2:]
            self.assertGreater(len(fonts), 1)
            for font in fonts:
                self.assertRegex(font, "M-figure.* yes yes yes ")  # embedded, a subset, and mapped to Unicode
            self.mc(program, *options, "-o", "again.pdf")
            self.assertEqual((self.folder / "again.pdf").read_bytes(), (self.folder / "x.PDF").read_bytes())

    def test_pdflatex_includes_a_figure(self):
        self.mc(ROOT / "stones/09-attention.m", "--emit=ncd", "-o", "figure.pdf")
        body = r"\usepackage{graphicx}\begin{document}\includegraphics[width=\linewidth]{figure}\end{document}"
        self.write("paper.tex", r"\documentclass{article}" + body)
        subprocess.run(["pdflatex", "-halt-on-error", "paper.tex"], cwd=self.folder, capture_output=True, check=True)
        self.assertIn("query", self.poppler("pdftotext", "paper.pdf", "-"))

    def test_a_pdf_refuses_a_letter_that_its_fonts_lack(self):
        program = self.write("han.m", "X : [i=2]\n値 ← sin X\n")
        self.assertIn("no `値`", self.mc(program, "--emit=ncd", "-o", "x.pdf", status=1).stderr)
        self.assertFalse((self.folder / "x.pdf").exists())

    def test_options_that_can_mean_nothing_are_refused(self):
        stone = ROOT / "stones/01-one-neuron.m"
        self.assertIn("`V`", self.mc(stone, "--emit=ncd", "--weights=W,V", status=1).stderr)
        self.assertIn("--emit=ncd", self.mc(stone, "--emit=svg", "--fused", status=2).stderr)

    def test_loaded_arrays_are_weights_unless_they_may_be_the_data(self):
        np.save(self.folder / "w.npy", np.ones((3, 2)))
        np.save(self.folder / "x.npy", np.ones(3))
        for data, layers in [("X : [i]", 1), ('X : [i] ← load "x.npy"', 0)]:
            program = self.write("model.m", f'W : [i, j] ← load "w.npy"\n{data}\nY ← X +.× W\n')
            self.assertEqual(labels(self.mc(program, "--emit=ncd").stdout).count("L"), layers)

    def test_a_function_that_is_never_called_is_refused_and_not_drawn_blank(self):
        program = self.write("unused.m", "f X ← sin X\nY ← 1\n")
        for face in ("svg", "ncd", "latex"):
            self.assertIn("never called", self.mc(program, f"--emit={face}", "--only=f", status=1).stderr)

    def test_the_trace_of_a_weave_is_the_mean_of_its_slices(self):
        loop = "for step = 2 {{ W ← W − 0.25 × mean[{0}] {{∇W (W − ⍵)²}}{1} X }}\noutput W"
        for data, axes, weaves in [("[b=4]", "b", "¨[b]"), ("[a=2, b=2]", "a,b", "¨[a]¨[b]")]:
            program = self.write("woven.m", f"X : {data} ← 1 3 1 3\nW ← 0\n" + loop.format(axes, weaves))
            self.assertEqual(self.mc(program, "--emit=trace").stdout, "loop,step,loss\nstep,0,5\nstep,1,2\n")

    def test_the_page_of_a_derivative_has_the_programs_own_trace(self):
        def data(program, *options):
            page = self.mc(program, "--emit=html", *options).stdout
            return json.loads(re.search(r'<script type="application/json">(.*?)</script>', page)[1])

        update = "W ← W − 0.25 × ∇W W²"
        for loops in [
            f"for step = 2 {{ W ← W + 1 }}\nfor step {{ for i = 3 {{ {update} }} }}",
            f"for step ≤ 9 {{ if 0 = 2|step {{ {update} }} }} until W < 1",
        ]:
            program = self.write("train.m", f"W : [n=1] ← 4\n{loops.replace('W²', '+/W²').replace('W <', '(+/W) <')}")
            plain, derived = data(program), data(program, "--derivative=W")
            self.assertGreater(len(plain["moments"]), 2)
            self.assertEqual(derived["moments"], plain["moments"])
            for part in ("steps", "values"):
                self.assertEqual(derived["curves"][0]["series"][0][part], plain["curves"][0]["series"][0][part])

    def test_the_trace_has_a_row_for_each_step_of_each_loop(self):
        loop = "for step = 2 { W ← W − 0.25 × ∇W W² }\n"
        trace = self.mc(self.write("two.m", "W ← 4\n" + 2 * loop + "output W"), "--emit=trace").stdout
        self.assertEqual(trace, "loop,step,loss\nstep,0,16\nstep,1,4\nstep (2),0,1\nstep (2),1,0.25\n")


if __name__ == "__main__":
    unittest.main()
