"""Runs the sessions in docs/python.md and in the package's docstring."""

import doctest
import re
import unittest

from package_case import ROOT, PackageCase, m


class Manual(PackageCase):
    def check_session(self, text):
        session = doctest.DocTestParser().get_doctest(text, {}, "manual", None, 0)
        failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(session)
        self.assertEqual(failed, 0)
        self.assertGreater(attempted, 0)

    def test_the_page(self):
        page = (ROOT / "docs/python.md").read_text("utf-8")
        self.check_session(re.sub(r"^```.*", "", page, flags=re.MULTILINE))

    def test_the_docstring(self):
        self.check_session(m.__doc__)


if __name__ == "__main__":
    unittest.main()
