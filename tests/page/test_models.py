"""What the page has for programs larger than a stone, in a real browser."""

import subprocess
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from mc_case import MC, ROOT
from page_case import FIND_BAD_TEXT, PANEL, PageCase
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.ui import Select

TRANSFORMER = [ROOT / "examples/char-transformer/train.m", "-Dstep=3", "-Dbatch=2", "-DT=20", "-DD=32"]
REGRESSION = ROOT / "docs/images/regression.m"

TOKEN = """const token = [...document.querySelectorAll(`${arguments[0]} [data-symbol]`)]
    .find(token => token.textContent === arguments[1]);
token.scrollIntoView({block: 'center', inline: 'center'});
return token"""
# Opens the callout of each token in turn, and lists those that hide their formula or leave the window.
FIND_BAD_CALLOUTS = """const faults = [];
const tokens = [...document.querySelectorAll(`${arguments[0]} [tabindex][data-symbol]`)];
for (const token of tokens) {
  token.scrollIntoView({block: 'nearest', inline: 'nearest'});
  token.dispatchEvent(new PointerEvent('pointerover', {bubbles: true}));
  const box = document.getElementById('callout').getBoundingClientRect();
  const formula = token.closest('.statement') ?? token.closest('math, .line, text') ?? token;
  const [at, view] = [formula, token.closest('.content')].map(element => element.getBoundingClientRect());
  const meets = (low, high) =>
    Math.max(box[low], at[low], view[low]) < Math.min(box[high], at[high], view[high]);
  const is_inside = box.left >= 0 && box.top >= 0 && box.right <= innerWidth && box.bottom <= innerHeight;
  if (box.height < 30 || !is_inside || (meets('left', 'right') && meets('top', 'bottom')))
    faults.push(`${token.textContent} in ${formula.textContent}`);
}
return [tokens.length, faults]"""


class ModelTest(PageCase):
    @classmethod
    def setUpClass(cls):
        cls.page = Path(cls.enterClassContext(tempfile.TemporaryDirectory())) / "transformer.html"
        subprocess.run([MC, *TRANSFORMER, "--emit=html", "-o", cls.page], check=True)
        super().setUpClass()

    def box(self, selector):
        return self.browser.run("return document.querySelector(arguments[0]).getBoundingClientRect()", selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map(element => element.textContent)"
        return self.browser.run(script, selector)

    def point_at(self, face, name):
        self.browser.actions().click(self.browser.run(TOKEN, face, name)).perform()

    def callout_numbers(self):
        return [float(text.replace("−", "-")) for text in self.texts("#callout svg text:not(.muted)")]

    def choose(self, axis, coordinate):
        Select(self.browser.find(f"#slices [name='{axis}']")).select_by_visible_text(str(coordinate))

    def link(self):
        self.browser.settle()
        return self.browser.run("return decodeURIComponent(location.hash)")

    def test_the_figure_zooms_about_the_pointer_and_pans(self):
        browser = self.open(link="#train/dataflow")
        first = self.box("#figure svg")
        browser.press("+++")
        self.assertAlmostEqual(self.box("#figure svg")["width"] / first["width"], 1.4**3, delta=0.01)

        before = self.box("#figure svg")
        wheel = {"type": "mouseWheel", "x": 400, "y": 500, "deltaX": 0, "deltaY": -120, "modifiers": 2}
        browser.driver.execute_cdp_cmd("Input.dispatchMouseEvent", wheel)
        browser.wait(lambda: self.box("#figure svg")["width"] > before["width"])
        after = self.box("#figure svg")
        for start, at in (("x", 400), ("y", 500)):
            self.assertAlmostEqual((at - before[start]) * 1.4, at - after[start], delta=3)

        grip = browser.actions().move_to_element(browser.find("#figure .content")).click_and_hold()
        grip.move_by_offset(-300, -80).release().perform()
        moved = self.box("#figure svg")
        self.assertEqual((round(moved["x"] - after["x"]), round(moved["y"] - after["y"])), (-300, -80))
        self.assertEqual(self.front(), "figure")
        self.assertFalse(browser.find("#callout").is_displayed())

        browser.find("[data-key=f]").click()
        whole, view = self.box("#figure svg"), self.box("#figure .content")
        self.assertTrue(all(whole[side] >= view[side] for side in ("left", "top")))
        self.assertTrue(all(whole[side] <= view[side] for side in ("right", "bottom")))
        browser.press("f")
        self.assertEqual(self.box("#figure svg")["width"], first["width"])

    def test_two_fingers_zoom_the_figure(self):
        browser = self.open(link="#train/circuit", width=390, height=844)
        first = self.box("#figure svg")["width"]
        for kind, reach in (("touchStart", 30), ("touchMove", 60), ("touchMove", 90), ("touchEnd", None)):
            points = [{"x": 195 + side * reach, "y": 550, "id": 1 + side} for side in (-1, 1) if reach]
            browser.driver.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        browser.wait(lambda: self.box("#figure svg")["width"] > 2.5 * first)
        self.assertEqual(self.front(), "figure")

    def test_calls_open_and_close(self):
        browser = self.open_program(
            "inner X ← tanh X\nouter X ← {\n  H ← inner X\n  H × H\n}\nY ← outer (0.5 × ⍳[i=2])\nZ ← ⍟ 1+Y"
        )

        def state():
            buttons = browser.find_all("#calls button")
            drawn = self.texts("#figure svg tspan")
            return {button.text: button.get_attribute("aria-expanded") for button in buttons}, "tanh" in drawn

        for key in "3ck":
            browser.press(key)
            self.assertEqual(state(), ({"inner": "true", "outer": "true"}, True))
            self.point_at("#figure svg", "inner")
            self.assertEqual(state(), ({"inner": "false", "outer": "true"}, False))
            browser.find_all("#calls button")[1].send_keys(Keys.ENTER)
            self.assertEqual(state(), ({"outer": "false"}, False))
            self.assertEqual(browser.driver.switch_to.active_element.text, "outer")
            self.point_at("#figure svg", "outer")
            if key == "3":
                self.assertEqual(self.digits("H"), [0, 0.462])
                self.assertEqual(self.digits("Y"), [0, 0.214])

    def test_the_cost_is_that_of_the_listing(self):
        browser = self.open(link="#train/cost")
        listing = [line.split() for line in self.mc(*TRANSFORMER, "--emit=cost").stdout.splitlines() if line]
        rows = browser.run("""return [...document.querySelectorAll('.cost tr')].map(row =>
            [...row.cells].filter((_, column) => column !== 1).map(cell => cell.textContent).join(' ').split(' '))""")
        totals = [f"{name} {text}".split() for name, text in zip(self.texts(".cost dt"), self.texts(".cost dd"))]
        self.assertEqual(totals, listing[len(rows) :])
        self.assertEqual(rows, [line[:1] + line[1 - len(row) :] for row, line in zip(rows, listing)])
        self.point_at(".cost", "A")
        self.assertIn("no place attends to a later one", browser.find("#callout").text)
        browser.press("o")
        self.assertIn('use "model.m"', browser.find("#source").text)

    def test_the_fusion_is_that_of_the_fused_circuit(self):
        program = ROOT / "docs/images/attention.m"
        self.mc(program, "--emit=html", "--fused", "-o", "page.html")
        browser = self.open(self.folder / "page.html")
        browser.press("3")
        self.assertEqual(self.link(), "#attention/fusion")
        kernels = {text for text in self.texts("#figure text") if text.startswith("kernel ")}
        drawn = ElementTree.fromstring(self.mc(program, "--emit=ncd", "--fused").stdout).iterfind(".//{*}text")
        self.assertEqual(kernels, {text for one in drawn if (text := "".join(one.itertext())).startswith("kernel ")})
        self.assertTrue(kernels and browser.find_all("#figure .kernel, #figure .kernel-odd"))
        browser.press("c")
        self.assertEqual(browser.find_all("#figure .kernel, #figure .kernel-odd"), [])
        browser.press("c")
        self.assertEqual(self.link(), "#attention/dataflow")

    def test_used_files_stand_under_their_use_and_fold_away(self):
        self.write("inner.m", "⍝ <b>inner</b>\ngain ← 3   ⍝ how much it grows\n")
        self.write("outer.m", 'use "inner.m"\ngrow X ← gain × X\n')
        browser = self.open_program('use "outer.m"\nuse "inner.m"\nY ← grow 2\n', link="#1/m")
        self.assertEqual(self.texts("#source summary"), ['use "outer.m"', 'use "inner.m"'])
        self.assertEqual(self.texts("#source .used .used .line"), ["⍝ <b>inner</b>", "gain ← 3   ⍝ how much it grows"])
        self.assertEqual(self.texts("#source .rest > .line"), ['use "inner.m"', "Y ← grow 2"])
        self.point_at("#source .used", "gain")
        self.assertIn("how much it grows", browser.find("#callout").text)
        browser.find("#source summary").click()
        self.assertNotIn("gain", browser.find("#source .rest").text)

    def test_the_reader_chooses_a_slice(self):
        # Each slice has one cell that is not 0, which tells its batch and its head.
        browser = self.open_program(
            "axis batch = 3, token = 20, head = {a, b, c, d}, d = 16\n"
            "Q : [batch, token, head, d] ← (⍳[batch] ∘.= ⍳[token]) ∘.× (⍳[head] ∘.= ⍳[d])\nR ← Q + Q",
            link="#1/all",
        )
        script = """const tiles = [...arguments[0].querySelectorAll('rect:not(.backing)')];
        return [tiles.length, tiles.flatMap((tile, cell) => tile.getAttribute('fill-opacity') > 0 ? [cell] : [])]"""
        self.assertEqual(browser.run(script, browser.run(PANEL, "R")), [320, [0]])
        self.point_at("#source", "Q")
        self.choose("head", "d")
        self.choose("batch", 2)
        for panel in (browser.run(PANEL, "R"), browser.find("#callout svg")):
            self.assertEqual(browser.run(script, panel), [320, [2 * 16 + 3]])
        self.assertEqual(self.texts("#callout figcaption"), ["line 2 [batch=2, head=d]"])

    def test_each_head_of_the_transformer_has_its_own_attention(self):
        browser = self.open(link="#train/m")
        self.point_at("#source", "A")
        script = (
            "return [...document.querySelectorAll('#callout rect')].slice(1).map(r => r.getAttribute('fill-opacity'))"
        )
        maps = set()
        for head in range(4):
            self.choose("head", head)
            shades = np.array(browser.run(script), float).reshape(20, 20)
            self.assertEqual(shades[0, 0], 1)
            self.assertFalse(np.triu(shades, 1).any())
            maps.add(shades.tobytes())
        self.assertEqual(len(maps), 4)

    def test_a_callout_has_the_values_of_the_scrubbers_step(self):
        browser = self.open_program(
            "W : [i] ← 8 16 ⋄ loss Z ← +/ Z\n"
            "for step = 4 {\n  H ← 2 × W\n  H ← H + 1\n  η ← 1 ÷ 4\n  W ← W − η × ∇W loss H\n}",
            link="#1/m",
        )
        self.point_at("#source", "W")
        self.assertEqual(self.callout_numbers(), [8, 16])
        browser.find("#scrubber").send_keys(Keys.END)
        self.assertEqual(self.callout_numbers(), [6.5, 14.5])
        self.point_at("#source", "H")
        self.assertEqual(self.callout_numbers(), [13, 29, 14, 30])
        self.assertEqual(self.texts("#callout figcaption"), ["line 3", "line 4"])
        self.point_at("#source", "Z")
        self.assertEqual(self.callout_numbers(), [14, 30])
        self.point_at("#source", "η")
        self.assertEqual(self.callout_numbers(), [0.25])

    def test_no_callout_covers_its_formula(self):
        for width, height in ((1440, 900), (390, 844)):
            browser = self.open(width=width, height=height)
            for key, face in (("1", "#math"), ("2", "#source"), ("3", "#figure")):
                browser.press(key)
                count, faults = browser.run(FIND_BAD_CALLOUTS, face)
                self.assertGreater(count, 15)
                self.assertEqual(faults, [], (width, face))

    def test_a_link_names_a_stone_and_a_face(self):
        (self.folder / "other").mkdir()
        programs = [self.write("a.m", "⍝ A\nY ← 1 + 2"), REGRESSION, self.write("other/a.m", "⍝ Twin\nY ← 2 + 3")]
        self.mc(*programs, self.write("é #+%.m", "⍝ Odd\nY ← 3 + 4"), "--emit=html", "-o", "page.html")
        browser = self.open(self.folder / "page.html", link="#regression/trace", moving=True)
        self.assertEqual((browser.find("#title").text, self.front()), ("Logistic regression", "trace"))
        self.assertEqual(browser.find("[data-key=a]").get_attribute("aria-pressed"), "false")

        self.open(self.folder / "page.html", link="#nothing/%/trace")
        self.assertEqual((browser.find("#title").text, self.front()), ("A", "math"))
        browser.press("llc")
        self.assertEqual(self.link(), "#a/ledger/circuit")
        browser.pick(2)
        browser.press("w")
        self.assertEqual(self.link(), "#3/ledger/circuit/all")
        browser.pick(3)
        self.assertEqual(self.link(), "#é #+%/ledger/circuit/all")

        self.open(self.folder / "page.html", link=browser.run("return location.hash"))
        self.assertEqual(
            self.texts("#title, .face:not([inert], [hidden]) h2"), ["Odd", "Math · ledger", "m", "circuit"]
        )
        browser.run("location.hash = '2/m'")
        browser.wait(lambda: self.front() == "source")
        self.assertEqual(browser.find("#picker").get_property("selectedIndex"), 1)

    def test_the_button_copies_the_latex_of_the_style_in_view(self):
        browser = self.open()
        browser.driver.execute_cdp_cmd("Browser.grantPermissions", {"permissions": ["clipboardReadWrite"]})
        for style in ("index", "matrix"):
            browser.find("[data-key=x]").click()
            browser.wait(lambda: browser.find("#copied").text == "Copied")
            copied = browser.driver.execute_async_script("navigator.clipboard.readText().then(arguments[0])")
            self.assertEqual(copied, self.mc(*TRANSFORMER, "--emit=latex", f"--math={style}").stdout)
            browser.press("l")

    def test_it_works_in_a_notebooks_frame(self):
        self.mc(self.write("program.m", "Y ← 1 + 2"), "--emit=html", "-o", "page.html")
        browser = self.open(self.folder / "page.html")
        frame = browser.run(
            """const frame = Object.assign(document.createElement('iframe'), {srcdoc: arguments[0]});
            frame.sandbox = 'allow-scripts';
            frame.style = 'position: fixed; inset: 0; width: 900px; height: 700px';
            return document.body.appendChild(frame)""",
            (self.folder / "page.html").read_text("utf-8"),
        )
        browser.driver.switch_to.frame(frame)
        self.addCleanup(browser.driver.switch_to.default_content)
        browser.wait(lambda: browser.find_all("#math math"))
        for key in "lx":
            browser.find(f"[data-key={key}]").click()
        browser.wait(lambda: browser.find("#copied").text == "Copied")

    def test_the_trace_has_each_scalar_that_the_loop_collects(self):
        browser = self.open_program(
            "W ← 1\nfor epoch ≤ 50 {\n  for step = 4 {\n    W ← W − 0.1 × ∇W W²\n"
            "    Both[step, epoch] ← (10 × epoch) + step\n    Inner[step] ← (a: epoch × step, b: ⍳[i=2])\n  }\n"
            "  Outer[epoch] ← 100 + epoch\n} until epoch = 2\nfor later = 3 { Later[later] ← later }",
            link="#1/trace",
        )
        for epoch, step in ((0, 0), (1, 3), (2, 1), (2, 3)):
            browser.scrub(4 * epoch + step)
            readings = dict(text.split()[:2] for text in self.texts("#trace .series"))
            self.assertAlmostEqual(
                float(readings.pop("loss").rstrip(",").replace("−", "-")), 0.64 ** (4 * epoch + step), places=3
            )
            expected = {"Both": 10 * epoch + step, "Inner.a": epoch * step, "Outer": 100 + epoch}
            self.assertEqual({name: int(value) for name, value in readings.items()}, expected)
        counts = [len(line.get_attribute("points").split()) for line in browser.find_all("#trace .future")]
        self.assertEqual(counts, [12, 12, 12, 3])

    def test_the_whole_trace_is_in_view(self):
        self.mc(REGRESSION, "--emit=html", "-o", "page.html")
        for page in (self.page, self.folder / "page.html"):
            for link in ("#1/all", "#1/trace"):
                browser = self.open(page, link=link)
                trace = self.box("#trace svg")
                self.assertGreater(trace["height"], 300)
                self.assertGreaterEqual(trace["top"], 0)
                self.assertLessEqual(trace["bottom"], min(self.box("#trace")["bottom"], self.box("footer")["top"]))
                self.assertLessEqual(self.box("footer")["bottom"], 900)
        self.assertEqual(len(browser.find_all("#trace .future")), 3)
        self.assertEqual(browser.driver.execute_async_script(FIND_BAD_TEXT, 0, ["4"]), [])


if __name__ == "__main__":
    unittest.main()
