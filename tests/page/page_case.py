"""A base for tests that open a page. None may log a fault, or fetch anything."""

import json
from pathlib import Path

from browser import Browser
from mc_case import McCase

FIND_BAD_TEXT = Path(__file__).with_name("find_bad_text.js").read_text("utf-8")
FRONT = """const box = document.getElementById('stage').getBoundingClientRect();
return document.elementFromPoint(box.left + box.width / 2, box.top + box.height / 2).closest('.face')?.id"""
# The panel that lies inside the box of the name.
PANEL = """const label = [...document.querySelectorAll('#figure tspan')].find(t => t.textContent === arguments[0]
    && document.querySelector(`#figure rect[data-symbol="${t.dataset.symbol}"]`));
const box = document.querySelector(`#figure rect[data-symbol="${label.dataset.symbol}"]`).getBoundingClientRect();
return [...document.querySelectorAll('[data-panel]')].find(panel => {
  const at = panel.getBoundingClientRect();
  return at.left >= box.left && at.right <= box.right && at.top >= box.top && at.bottom <= box.bottom;
})"""


class PageCase(McCase):
    page: Path  # the one to open, unless a test gives another

    @classmethod
    def setUpClass(cls):
        cls.browser = cls.enterClassContext(Browser())

    def tearDown(self):
        self.assertEqual(self.browser.driver.get_log("browser"), [])
        events = [json.loads(entry["message"])["message"] for entry in self.browser.driver.get_log("performance")]
        urls = [event["params"]["request"]["url"] for event in events if event["method"] == "Network.requestWillBeSent"]
        self.assertEqual([url for url in urls if not url.startswith(("data:", "chrome"))], self.opened)

    def setUp(self):
        super().setUp()
        self.opened = []

    def open(self, page=None, stone=None, **options):
        page = page or self.page
        self.opened.append(page.resolve().as_uri())
        self.browser.open(page, **options)
        if stone is not None:
            self.browser.pick(stone)
        return self.browser

    def open_program(self, source, *arguments, **options):
        self.mc(self.write("program.m", source), *arguments, "--emit=html", "-o", "page.html")
        return self.open(self.folder / "page.html", **options)

    def front(self):
        return self.browser.run(FRONT)

    def pose(self):
        return self.browser.find("#stone").get_attribute("style")

    def digits(self, name):
        script = "return [...arguments[0].querySelectorAll('text')].map(text => text.textContent)"
        return [float(text.replace("−", "-")) for text in self.browser.run(script, self.browser.run(PANEL, name))]
