"""The editors' files start `mc --lsp` for M, and for nothing else that ends in .m."""

import json
import os
import subprocess
import unittest

from mc_case import MC, ROOT, McCase

M = [
    "a ← 1",
    "# a comment\n\\eta <- 2",
    "x' <- 1",
    "⍝ x = 1, in 50% of cases",
    "axis t <= 512",
    "axis a=2",
    "X : [batch, d]",
    'use "layers.m"',
    "precision f32",
    "for t = 4 {\n  s ← t\n}",
    "functional x ← x",
]
FOREIGN = [
    "",
    "% x ← x + 1\nx = x + 1;",
    "x = 1;  % x ← 1",
    "disp('a ← b')",
    "axis equal\nplot(x)",
    "if x <-1\n  disp(x)\nend",
    "function y = f(x)\n%{\ny ← x\n%}",
    '#import "View.h"\n/*\n x ← y\n*/',
    "/*\n  x ← y\n*/",
    "// x ← y\n@implementation View",
]
MAIN = 'use "lib.m"\nM̂ <- 2 ⋄ y ← 𝑥×M̂+1\n'


class Clients(McCase):
    maxDiff = None

    def setUp(self):
        super().setUp()
        self.write("lib.m", "𝑥 ← 3   ⍝ three\n")
        self.write("matlab.m", FOREIGN[1])
        self.write("main.m", MAIN)

    def run_editor(self, *command):
        homes = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"], str(self.folder))
        options = {"stdin": subprocess.DEVNULL, "capture_output": True, "encoding": "utf-8", "timeout": 300}
        run = subprocess.run(command, cwd=self.folder, env=os.environ | homes, **options)
        self.assertEqual(run.returncode, 0, run.stdout + run.stderr)
        return run.stdout

    def vim(self, program, *commands):
        setup = [f"set encoding=utf-8 runtimepath^={ROOT}/editors/vim", f"let g:rosettam_mc = '{MC}'"]
        self.write("script.vim", "\n".join([*setup, "filetype plugin on", *commands, "qall!"]))
        self.run_editor(*program, "-n", "-u", "NONE", "-i", "NONE", "-S", "script.vim")
        return json.loads((self.folder / "seen.json").read_text("utf-8"))

    def test_both_editors_tell_m_from_matlab_and_objective_c(self):
        samples = [self.write(f"sample{at}.m", text) for at, text in enumerate(M + FOREIGN)]
        programs = [path for folder in ["stones", "examples", "bench"] for path in (ROOT / folder).rglob("*.m")]
        paths = [str(path) for path in samples + programs]
        expected = dict(zip(paths, [True] * len(M) + [False] * len(FOREIGN) + [True] * len(programs)))

        note = "let g:seen[g:path] = &filetype ==# 'rosettam' ? v:true : v:false"
        loop = [f"for g:path in {paths}", "execute 'view' fnameescape(g:path)", note, "endfor"]
        write = "call writefile([json_encode(g:seen)], 'seen.json')"
        self.assertEqual(self.vim(["vim", "-Nes"], "let g:seen = {}", *loop, write), expected)

        script = f"""const {{isM}} = require('{ROOT}/editors/vscode/detect');
            console.log(JSON.stringify({paths}.map((path) => isM(fs.readFileSync(path, 'utf8')))))"""
        self.assertEqual(dict(zip(paths, json.loads(self.run_editor("node", "-e", script)))), expected)
        manifest = json.loads((ROOT / "editors/vscode/package.json").read_bytes())
        self.assertNotIn("extensions", manifest["contributes"]["languages"][0])

    def test_neovim(self):
        seen = self.vim(["nvim", "--headless"], f"luafile {ROOT}/tests/editors/neovim.lua")
        self.assertIsInstance(seen, dict, seen)
        self.assertIn("𝑥 : scalar int\n⍝ three", seen.pop("hover"))
        expected = {
            "matlab": ["matlab", 0],
            "underlined": "+",
            "definition": "lib.m",
            "main": 'use "lib.m"\nM̂ ← 2 ⋄ y ← (z×M̂)+1',
            "lib": "z ← 3   ⍝ three",
            "servers": 1,
            "attached_as_matlab": 0,
        }
        self.assertEqual(seen, expected)

    def test_vim_with_ale(self):
        found = "map(copy(ale#engine#GetLoclist(bufnr())), '[v:val.lnum, v:val.code]')"
        seen = self.vim(
            ["vim", "-Nes"],
            "set runtimepath+=/usr/share/vim-ale | runtime plugin/ale.vim | edit main.m | ALELint",
            f"while empty({found}) | sleep 10m | endwhile",
            f"call writefile([json_encode({found})], 'seen.json')",
        )
        self.assertEqual(seen, [[2, "misleading-grouping"]])

    def vscode(self, mc):
        paths = [self.folder / name for name in ["matlab.m", "main.m"]]
        return json.loads(self.run_editor("node", ROOT / "tests/editors/vscode.js", mc, *paths))

    def test_the_vs_code_extension(self):
        seen = self.vscode(MC)
        self.assertIn("𝑥 : scalar int\n⍝ three", seen.pop("hover"))
        self.assertIn("`y` is taken", seen.pop("refused"))
        expected = {
            "problems": [["misleading-grouping", 0]],
            "languages": ["objective-c", "rosettam"],
            "fixes": [{"main.m": ["y ← 𝑥×(M̂+1)"]}, {"main.m": ["y ← (𝑥×M̂)+1"]}],
            "mended": [],
            "hints": [": scalar int"] * 2,
            "definition": "lib.m",
            "references": 1,
            "placeholder": "𝑥",
            "renamed": {"lib.m": ["z"], "main.m": ["z"]},
            "completed": ["𝑥"],
            "formatted": 'use "lib.m"\nM̂ ← 2 ⋄ y ← (𝑥×M̂)+1\n',
        }
        self.assertEqual(seen, expected)

    def test_the_extension_says_when_mc_is_missing(self):
        self.assertIn("rosettam.mc", self.vscode(self.folder / "absent")["message"])


if __name__ == "__main__":
    unittest.main()
