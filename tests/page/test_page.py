"""The page, in a real browser."""

import csv
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np
from mc_case import MC, ROOT
from page_case import FIND_BAD_TEXT, PANEL, PageCase
from selenium.webdriver.common.keys import Keys

STONES = sorted((ROOT / "stones").glob("*.m"))
NEURON, MATMUL, CNN, ADAM = 0, 3, 6, 9


class PageTest(PageCase):
    @classmethod
    def setUpClass(cls):
        cls.page = Path(cls.enterClassContext(tempfile.TemporaryDirectory())) / "stones.html"
        subprocess.run([MC, *STONES, "--emit=html", "-o", cls.page], check=True)
        super().setUpClass()

    def outline(self, name):
        """The left, top, width and height of the lit cells, in cells."""
        script = """const lit = arguments[0].querySelector('.read').getBBox();
        const cell = arguments[0].querySelector('rect:not(.backing)').getBBox();
        return [(lit.x - cell.x) / cell.width, lit.y / cell.height, lit.width / cell.width, lit.height / cell.height]"""
        return [round(number) for number in self.browser.run(script, self.browser.run(PANEL, name))]

    def test_the_drop_down_lists_every_stone_and_only_those_that_train_have_a_trace(self):
        browser = self.open()
        self.assertEqual(len(browser.find_all("#picker option")), 10)
        traced = []
        for index, stone in enumerate(STONES):
            browser.pick(index)
            self.assertEqual("⍝ " + browser.find("#title").text, stone.read_text("utf-8").splitlines()[0])
            traced += [index + 1] * len(browser.find_all("#trace svg"))
        self.assertEqual(traced, [1, 3, 7, 8, 10])

    def test_it_plays_and_turns_as_it_loads_unless_motion_is_unwelcome(self):
        browser = self.open(moving=True)
        pose = self.pose()
        browser.wait(lambda: self.pose() != pose and browser.find("#scrubber").get_property("value") != "0")

        self.open()
        pose = self.pose()
        browser.settle()
        self.assertEqual(self.pose(), pose)
        self.assertEqual(browser.find("[data-key=p]").get_attribute("aria-pressed"), "false")

    def test_every_key_and_its_button(self):
        def click(key):
            self.browser.find(f"[data-key='{key}']").click()
            self.browser.settle()

        for use in (self.browser.press, click):
            browser = self.open(stone=CNN)
            for key, face in (("4", "trace"), ("3", "figure"), ("2", "source"), ("1", "math")):
                use(key)
                self.assertEqual(self.front(), face)
            self.assertEqual(browser.find("#title").text, "CNN triple sum")

            styles = {}
            for style in ("index", "matrix", "ledger", "short", "index"):
                self.assertEqual(browser.find("#math h2").get_attribute("textContent"), f"Math · {style}")
                shown = browser.find("#math .headlines").get_attribute("innerHTML")
                self.assertEqual(styles.setdefault(style, shown), shown)
                use("l")
            self.assertEqual(len({styles[style] for style in ("index", "ledger", "short")}), 3)

            for wires in (True, False):
                use("c")
                self.assertEqual(bool(browser.find_all("#figure .wire")), wires)
                self.assertEqual(bool(browser.find_all("#figure .edge")), not wires)

            use("w")
            corners = {(face.rect["x"], face.rect["y"]) for face in browser.find_all(".face:not([inert])")}
            self.assertEqual(len(corners), 4)
            use("w")

            resting = self.pose()
            use("a")
            browser.wait(lambda resting=resting: self.pose() != resting)
            use("a")
            resting = self.pose()
            browser.settle()
            self.assertEqual(self.pose(), resting)

            use("p")
            browser.wait(lambda: self.browser.find("#scrubber").get_property("value") != "0")
            use("2")
            use("0")
            self.assertEqual(self.front(), "math")
            self.assertEqual(browser.find("[data-key=a]").get_attribute("aria-pressed"), "true")

    def test_dragging_turns_the_stone(self):
        browser = self.open()
        for distance, face in ((-400, "source"), (400, "math"), (400, "trace")):
            grip = browser.actions().move_to_element_with_offset(browser.find("#stage"), 0, -200).click_and_hold()
            grip.move_by_offset(distance, 0).release().perform()
            browser.settle()
            self.assertEqual(self.front(), face)

    def test_each_face_gives_the_same_callout_and_lights_the_others(self):
        browser = self.open(stone=CNN)
        browser.press("w")
        tokens = {
            token.text: token.get_attribute("data-symbol") for token in browser.find_all("#source .headlines span")
        }
        for name, faces, words in (
            ("W", ("math", "source", "figure"), "the kernel, which training adjusts"),
            ("kernel-y", ("math", "source", "figure"), "steps down the kernel"),
            ("←", ("math", "source"), "operator"),
        ):
            callouts = set()
            for face in faces:
                token = browser.find(f"#{face} [data-symbol='{tokens[name]}']:not(rect, path)")
                browser.actions().move_to_element(token).perform()
                callouts.add(browser.find("#callout").text)
                self.assertTrue(all(browser.find_all(f"#{other} .lit") for other in faces))
            self.assertEqual(len(callouts), 1)
            self.assertIn(words, callouts.pop())

    def test_a_click_pins_a_callout_and_escape_closes_it(self):
        browser = self.open()
        browser.press("2")
        browser.actions().click(browser.find("#source .headlines span")).move_to_element(browser.find("h1")).perform()
        self.assertIn("the prediction for each point", browser.find("#callout").text)
        browser.press(Keys.ESCAPE)
        self.assertFalse(browser.find("#callout").is_displayed())

    def test_the_keyboard_alone_reaches_symbols_and_the_scrubber(self):
        browser = self.open(stone=MATMUL)
        for face in "123":
            browser.press(face)
            browser.run("document.querySelector('[data-key=l]').focus()")
            callouts = []
            while browser.driver.switch_to.active_element.get_attribute("id") != "scrubber":
                browser.press(Keys.TAB)
                callouts.append(browser.find("#callout").text)
                self.assertLess(len(callouts), 30)
            self.assertTrue(any("the left matrix" in callout for callout in callouts))
        browser.press(Keys.ARROW_RIGHT)
        self.assertEqual(browser.find("#moment").text, "C[i=0, j=1] = 0.5")

    def test_the_scrubber_shows_each_epochs_numbers(self):
        browser = self.open(stone=NEURON)
        browser.press("w")
        trace = list(csv.DictReader(self.mc(STONES[NEURON], "--emit=trace").stdout.splitlines()))
        x, y, w, b = np.arange(4), np.array([1.2, 2.9, 5.1, 6.8]), 0.0, 0.0
        dots = []
        for epoch in range(30):
            error = b + w * x - y
            if epoch in (0, 1, 7, 29):
                browser.scrub(epoch)
                np.testing.assert_allclose(self.digits("W") + self.digits("B"), [w, b], rtol=1e-3)
                np.testing.assert_allclose(self.digits("Ŷ"), b + w * x, rtol=6e-3)
                np.testing.assert_allclose(self.digits("L"), float(trace[epoch]["loss"]), rtol=6e-3)
                self.assertIn(f"epoch {epoch} ", browser.find("#moment").text)
                dots.append(float(browser.find("#trace .now").get_attribute("cx")))
            w, b = w - 0.2 * np.mean(error * x), b - 0.2 * np.mean(error)
        self.assertEqual(dots, sorted(set(dots)))

    def test_the_cells_that_a_cell_reads_are_lit(self):
        browser = self.open(stone=MATMUL)
        browser.press("3")
        browser.scrub(2)
        self.assertEqual([self.outline(name) for name in "ABC"], [[0, 1, 3, 1], [0, 0, 1, 3], [0, 1, 1, 1]])
        browser.pick(CNN)
        for moment, corner in ((0, [0, 0]), (6, [2, 1]), (15, [3, 3])):
            browser.scrub(moment)
            self.assertEqual(self.outline("X"), [*corner, 3, 3])

    def test_no_text_is_clipped_or_overlaps(self):
        views = ["1", "l", "l", "l", "l2", "3", "c", "c4", "w", "w"]
        for width, height in ((1440, 900), (390, 844)):
            driver = self.open(width=width, height=height).driver
            for index, stone in enumerate(STONES):
                with self.subTest(width=width, stone=stone.name):
                    self.assertEqual(driver.execute_async_script(FIND_BAD_TEXT, index, views), [])

    def test_every_glyph_comes_from_the_pages_own_fonts(self):
        browser = self.open()
        browser.press("w")
        command = browser.driver.execute_cdp_cmd
        for index in (CNN, ADAM):
            browser.pick(index)
            browser.press("l")
            # One element for each piece of text that is not ASCII.
            browser.run("""for (const face of document.querySelectorAll('.content')) {
              const leaves = [...face.querySelectorAll('.line, mi, mo, mtext, text')];
              const distinct = new Map(leaves.map(leaf => [leaf.localName + leaf.textContent, leaf]));
              for (const [text, leaf] of distinct) leaf.classList.toggle('probed', /[^ -~]/.test(text));
            }""")
            root = command("DOM.getDocument", {})["root"]["nodeId"]
            command("CSS.enable", {})
            nodes = command("DOM.querySelectorAll", {"nodeId": root, "selector": ".probed"})["nodeIds"]
            fonts = [
                font for node in nodes for font in command("CSS.getPlatformFontsForNode", {"nodeId": node})["fonts"]
            ]
            self.assertEqual({font["familyName"] for font in fonts if not font["isCustomFont"]}, set())
            self.assertGreater(len(fonts), 20)

    def test_it_is_dark_when_the_reader_asks(self):
        script = "return getComputedStyle(document.querySelector('.face')).backgroundColor.match(/\\d+/)[0]"
        self.assertGreater(int(self.open().run(script)), 200)
        self.assertLess(int(self.open(dark=True).run(script)), 60)

    def test_markup_in_comments_stays_text(self):
        words = r'100% of <b> & \x_1 </script><!-- "{{stones}}" </template><img src=x onerror=alert(1)>'
        browser = self.open_program(f"⍝ {words}\n⍝ {words}\naxis i = 2  ⍝ {words}\nX ← 1 + *⍳[i]   ⍝⍝ {words}\n")
        browser.press("w")
        browser.find("#source .headlines span").click()
        for selector in ("#title", "#blurb", "#callout", "#source .rest"):
            self.assertIn(words, browser.find(selector).text)
        self.assertEqual(browser.driver.title, words)
        self.assertEqual(browser.find_all("b, img"), [])

    def test_an_input_without_data_leaves_the_figures_without_numbers(self):
        browser = self.open_program("X : [i=3]\nY ← +/ X")
        browser.press("3")
        self.assertIn("--in X=", browser.find("#figure .note").text)
        self.assertTrue(browser.find_all("#figure .edge"))

    def test_a_big_program_gives_a_small_page(self):
        layers = "\n".join(f"  H{i + 1} ← tanh (W × H{i})" for i in range(40))
        loop = f"for step = 300 {{\n{layers}\n  W ← W − 1e¯6 × ∇W total H40²\n}}"
        browser = self.open_program(f"H0 ← normal[a=64, b=64]\nW ← 1.5\n{loop}\noutput W")
        self.assertLess((self.folder / "page.html").stat().st_size, 5e6)
        self.assertEqual(browser.find("#scrubber").get_attribute("max"), "63")
        self.assertIn("a slice", browser.find("#figure").get_attribute("textContent"))

    def test_an_array_has_the_length_that_its_loop_counted(self):
        self.open_program("x ← 1\nfor k ≤ 1000 { x ← 2 × x ⋄ P[k] ← x } until x > 5\nQ ← P + 1")
        self.assertEqual(self.digits("Q"), [3, 5, 9])

    def test_only_the_chosen_block_has_numbers(self):
        self.open_program("input x ← 3\nif x > 0 { a ← x² ⋄ y ← a + 1 } else { b ← −x ⋄ y ← b + 1 }")
        self.assertEqual(self.digits("a"), [9])
        self.assertIsNone(self.browser.run(PANEL, "b"))

    def test_a_block_is_blank_at_the_steps_that_skip_it(self):
        browser = self.open_program(
            "W ← 0\nfor step ≤ 9999 {\n L ← W + 0\n if 2|step { d ← 10 × W ⋄ W ← W + 0 × d }\n"
            " W ← W − ∇W (W + 0 × L)\n} until W < ¯3.5"
        )
        self.assertEqual(browser.find("#scrubber").get_attribute("max"), "3")
        browser.scrub(2)
        self.assertEqual(browser.run(PANEL, "d").text, "")
        browser.scrub(3)
        self.assertEqual(self.digits("d"), [-30])

    def test_the_data_choose_a_varying_size(self):
        self.open_program("axis t ≤ 512\ninput X : [t] ← 1 2 6\nY ← X − mean X")
        self.assertEqual(self.digits("Y"), [-2, -1, 3])

    def test_narrow_weights_are_shown_widened(self):
        self.open_program(f'C : [row, d] ← load "{ROOT}/tests/language/files/tiny.gguf" "bf16.weight"\nY ← +/[d] C')
        self.assertEqual(self.digits("C"), [-0.84, -0.508, -0.348, 0.531, -0.406, 0.277])

    def test_a_failed_assertion_stops_the_run(self):
        program = self.write("program.m", 'input x ← 1\nassert x > 2, "too small"\ny ← x')
        self.assertIn("too small", self.mc(program, "--emit=html", status=1).stderr)


if __name__ == "__main__":
    unittest.main()
