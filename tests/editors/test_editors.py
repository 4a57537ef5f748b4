"""The editors' grammars are current, and colour a sample as the lexer reads it."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import regex

ROOT = Path(__file__).resolve().parents[2]
GENERATOR = os.environ.get("GENERATE_GRAMMAR", str(ROOT / "build/editors/generate_grammar"))
GRAMMARS = {"vim": "editors/vim/syntax/rosettam.vim", "textmate": "editors/vscode/rosettam.tmLanguage.json"}

# Under each character is its class: Keyword, Number, Function, Operator, Special, Delimiter, Identifier, Comment, Text.
SAMPLE = {
    "for t = ¯1e¯8 { axis a ≅ b }": "KKK   O NNNNN   KKKK   D    ",
    "seed ← tanh2 × tanh W1 ⍝ ×": "     D       O FFFF    CCC",
    r"\eta1 <- +\maxi <= \max _2": r"      DD OS     OO OOOO NN",
    'Y ← ∇W ⍵ +.× load "#" ⋄ β₁': "  D S  I OSO FFFF TTT D   ",
    "if a { b } else if c { assert d } else { until }": "KK         KKKK KK     KKKKKK     KKKK          ",
    "for k ≤ 9 { state[k] ← else } until if": "KKK   O N            D        KKKKK   ",
    r"state \eta ← 0 ⋄ state × 2 ⋄ assert ← 1": "KKKKK      D N D       O N D        D N",
}
CLASSES = {
    "K": ("Keyword", "keyword.control"),
    "N": ("Number", "constant.numeric"),
    "F": ("Function", "support.function"),
    "O": ("Operator", "keyword.operator"),
    "S": ("Special", "storage.modifier"),
    "D": ("Delimiter", "keyword.operator.assignment"),
    "I": ("Identifier", "variable.language"),
    "C": ("Comment", "comment.line"),
    "T": ("String", "string.quoted.double"),
}


def visible(line, classes):
    return "".join(" " if character == " " and kind != "C" else kind for character, kind in zip(line, classes))


class Editors(unittest.TestCase):
    def test_the_grammars_are_current(self):
        for editor, path in GRAMMARS.items():
            generated = subprocess.run([GENERATOR, editor], capture_output=True, check=True).stdout
            self.assertEqual((ROOT / path).read_bytes(), generated, "run: cmake --build build --target editors")

    def test_vim_recognises_and_colours_a_program(self):
        letters = {f"rosettam{group}": letter for letter, (group, _) in CLASSES.items()}
        groups = "{i, l -> map(range(strchars(l)), {c -> synIDattr(synID(i + 1, byteidx(l, c) + 1, 1), 'name')})}"
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (folder / "sample.m").write_text("\n".join(SAMPLE) + "\n", encoding="utf-8")
        commands = [
            f"set encoding=utf-8 runtimepath^={ROOT}/editors/vim",
            "filetype plugin on | syntax on | edit sample.m",
            f"call writefile([json_encode(map(getline(1, '$'), {groups}))], 'groups.json')",
            "quit",
        ]
        vim = ["vim", "-Nes", "-u", "NONE", "-i", "NONE", *(f"+{command}" for command in commands)]
        subprocess.run(vim, cwd=folder, stdin=subprocess.DEVNULL, check=True)
        for line, found in zip(SAMPLE, json.loads((folder / "groups.json").read_text()), strict=True):
            self.assertEqual(visible(line, [letters.get(group, " ") for group in found]), SAMPLE[line])

    def test_textmate_patterns_colour_a_program(self):
        letters = {f"{scope}.rosettam": letter for letter, (_, scope) in CLASSES.items()}
        rules = json.loads((ROOT / GRAMMARS["textmate"]).read_bytes())["patterns"]
        any_rule = regex.compile("|".join(f"(?P<r{index}>{rule['match']})" for index, rule in enumerate(rules)))
        for line, expected in SAMPLE.items():
            found = [" "] * len(line)
            for match in any_rule.finditer(line):
                scope = rules[int(match.lastgroup[1:])]["name"]
                found[match.start() : match.end()] = letters.get(scope, " ") * len(match[0])
            self.assertEqual(visible(line, found), expected)


if __name__ == "__main__":
    unittest.main()
