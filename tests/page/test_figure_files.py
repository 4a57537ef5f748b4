"""The DOT, SVG and trace that `mc` writes, as other programs read them."""

import subprocess
import unittest
from xml.etree import ElementTree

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
            self.assertEqual(labels(self.mc(program, face).stdout), [])
        self.assertIn("</html>", self.mc(program, "--emit=html").stdout)

    def test_a_fault_in_one_program_leaves_the_old_page(self):
        page = self.write("page.html", "old")
        bad = self.write("bad.m", "input i ← 5\nX : [a=2] ← 1 2\nY ← X[a=i]\n")
        run = self.mc(ROOT / "stones/01-one-neuron.m", bad, "--emit=html", "-o", page, status=1)
        self.assertIn("bad.m:3", run.stderr)
        self.assertEqual(page.read_text(), "old")

    def test_the_trace_has_a_row_for_each_step_of_each_loop(self):
        loop = "for step = 2 { W ← W − 0.25 × ∇W W² }\n"
        trace = self.mc(self.write("two.m", "W ← 4\n" + 2 * loop + "output W"), "--emit=trace").stdout
        self.assertEqual(trace, "loop,step,loss\nstep,0,16\nstep,1,4\nstep (2),0,1\nstep (2),1,0.25\n")


if __name__ == "__main__":
    unittest.main()
