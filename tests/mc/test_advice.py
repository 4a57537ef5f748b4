"""What the messages offer for a word that M lacks."""

import unittest

from mc_case import McCase

SPELLINGS = {
    "Y ← exp(X)": "`*X`",
    "Y ← log X": "`⍟X`",
    "Y ← sum(X, dim=0)": "`+/[a] X`",
    "Y ← max(X, 0)": "`A ⌈ B`",
    "Y ← abs(X)": "`|X`",
    "Y ← sqrt(X)": "`√X`",
    "Y ← matmul(X, X)": "`A +.×[a] B`",
    "Y ← topk(X, 2)": "`X[a = ⍒[a→k] X]`",
    "print(X)": "on its own prints",
    "while 1 < 2 { 3 }": "until C`",
    "while X[i=0] < 3:\n    X ← X + 1": "until C`",
    "Y ← torch.exp(X)": "`*X`",
    "Y ← torch.tanh(X)": "no modules",
    "Y ← X.shape": "`≢[a]`",
    "Y ← X.topk(2)": "`X[a = ⍒[a→k] X]`",
    "Y ← X.abs()": "`|X`",
}


class Advice(McCase):
    def headline(self, line):
        self.write("a.m", f"X : [i] ← 1 2 3\nweights ← X\nWq ← X\n{line}\n")
        return self.mc("a.m", "--check", status=1).stderr.splitlines()[0]

    def test_a_word_of_pytorch_gets_ms_spelling(self):
        for line, spelling in SPELLINGS.items():
            self.assertIn(spelling, self.headline(line), line)

    def test_a_slip_gets_the_name_that_was_meant(self):
        for slip, meant in {"wieghts": "weights", "sofmax": "softmax", "Sin": "sin", "Wk": "Wq"}.items():
            self.assertIn(f"did you mean `{meant}`?", self.headline(f"Y ← {slip}"))

    def test_another_word_gets_no_name(self):
        for word in ["net", "tau", "word", "cost1", "width"]:
            self.assertIn("assign or define it", self.headline(f"Y ← {word}"))


if __name__ == "__main__":
    unittest.main()
