"""What `mc --lsp` shows of a program, to a real client."""

import json
import struct

import numpy as np
from editor import edited, main, started
from lsprotocol import types
from mc_case import ROOT

LAYER = """axis unit = 2, feature = 3   ⍝ of the layer
X : [feature] ← 1 2 3   ⍝ one example
W : [unit, feature] ← 0.5
"""


async def test_diagnostics_follow_the_text(editor):
    [found] = await editor.type(LAYER + "M̂ ← 1 ⋄ 𝑥 ← M̂ + wrong\n").diagnostics()
    assert (found.code, found.severity, editor.quote(found.range)) == ("unknown-name", 1, "wrong")
    assert found.range.start == types.Position(3, 19)
    assert await editor.type(LAYER).diagnostics() == []


async def test_a_diagnostic_has_its_labels_and_notes(editor):
    [found] = await editor.type(LAYER + "b : [unit] ← 1 2\nY ← b + X").diagnostics()
    related = {editor.quote(each.location.range): each.message for each in found.related_information}
    assert related == {"b": "[unit]", "X": "[feature]"}
    assert "\n" in found.message


async def test_a_warning_is_no_error(editor):
    [found] = await editor.type("a ← 1 ⋄ b ← 2\nG ← ∇(a b) a²").diagnostics()
    assert found.severity == types.DiagnosticSeverity.Warning


async def test_a_used_file_is_read_from_its_draft_or_else_from_the_disk(editor):
    editor.save("lib.m", "a ← 1\nb ← oops\n")
    [at_use] = await editor.type('use "lib.m"\nc ← a').diagnostics()
    assert editor.quote(at_use.range) == '"lib.m"' and at_use.message.startswith("in lib.m, line 2: `oops`")
    assert [found.range.start.line for found in await editor.diagnostics("lib.m")] == [1]

    editor.type("a ← 1", "lib.m")
    assert await editor.diagnostics() == await editor.diagnostics("lib.m") == []
    editor.close("lib.m")
    assert len(await editor.type('use "lib.m"').diagnostics()) == 1
    editor.save("lib.m", "a ← 2")
    editor.client.text_document_did_save(types.DidSaveTextDocumentParams(editor.document))
    assert await editor.diagnostics() == await editor.diagnostics("lib.m") == []


async def test_both_rewritings_are_quick_fixes(editor):
    start = "M̂ ← 2 ⋄ 𝑥 ← 3\n"
    for line, keep, school in [
        ("y ← 𝑥×M̂+‸1   ⍝ kept", "y ← 𝑥×(M̂+1)   ⍝ kept", "y ← (𝑥×M̂)+1   ⍝ kept"),
        ("‸y ← 0.5*𝑥", "y ← 0.5 pow 𝑥", "y ← 0.5×𝑥"),
        ("‸f x ← x×x+1", "f x ← x×(x+1)", "f x ← (x×x)+1"),
        ("f x ← {\n  x×x+1\n}\nf‸ 2", "f x ← {\n  x×(x+1)\n}\nf 2", "f x ← {\n  (x×x)+1\n}\nf 2"),
    ]:
        fixes = await editor.type(start + line).fixes()
        assert [editor.after(fix.edit)["main.m"] for fix in fixes] == [start + keep, start + school]
        assert all(list(fix.diagnostics) == list(editor.client.diagnostics[editor.document.uri]) for fix in fixes)
        assert await editor.type(start + keep).diagnostics() == await editor.type(start + school).diagnostics() == []
    assert list(await editor.type("‸a ← 1\nb ← a×a+1").fixes()) == []


async def test_hints_are_the_ledgers_shapes(editor):
    hinted = """axis n ≤ 9, unit = 2, t = 4
tokens : [n«≤9»] int
W : [unit«=2», d=3] ← 0.5
path ← "x"
M̂«: scalar int» ← 1 ⋄ 𝑥«: [unit=2]» ← W[d=0]
(a«: [n≤9] int» b«: scalar int») ← (tokens M̂)
double v«: [unit=2] | scalar» ← 2 × v
P«: (w: [unit=2], b: scalar)» ← (w: double 𝑥, b: double 1.5)
s«: scalar int» ← 0
for t«=4» {
  s«: scalar» ← s + 0.5
  H[t]«: [t=4, unit=2]» ← s × 𝑥
}
unused z ← z
"""
    plain = "".join(part.partition("»")[2] if at else part for at, part in enumerate(hinted.split("«")))
    assert await editor.type(plain).hinted() == hinted


async def test_hints_outlast_an_error(editor):
    text = await editor.type("a ← 1 2\nb ← a + (\nc ← a × 2\n").hinted()
    assert text.startswith("a«: [_=2] int» ← 1 2\nb ← a + (\n")
    assert (await editor.type("b ← oops\nc ← 0.5").hinted()).endswith("c«: scalar» ← 0.5")


async def test_a_file_of_functions_has_the_types_of_an_open_user(editor):
    assert await editor.type("f x ← x + W", "lib.m").hinted() == "f x ← x + W"
    editor.type('use "lib.m"\nW ← 1\nf ⍳[i=3]')
    assert await editor.type("f x ← x + ‸W", "lib.m").hinted() == "f x«: [i=3, …] int» ← x + W"
    assert await editor.definitions() == ["main.m:2 W"]


async def test_hover(editor):
    for line, parts in [
        ("Y ← W +.× ‸X", ["X : [feature=3] int\n⍝ one example\n", "∑"]),
        ("Y ← +/[fea‸ture] X", ["axis feature : 3\n⍝ of the layer\n"]),
        ("Y ← W ‸+.× X", ["contraction"]),
        ("Y ← W +.‸× X", ["contraction"]),
        ("Y ← ‸⌈/ X", ["reduction"]),
        ("Y ← X‸⌈2", ["A ⌈ B   maximum", "Type ⌈ as \\max"]),
        ("Y ← X \\m‸ax 2", ["A ⌈ B   maximum"]),
        ("Y ← ta‸nh X", ["Squeezes each element"]),
        ("Y ← soft‸max X", ["softmax[a] Z ← (*Z) ÷ +/[a] *Z\n⍝ Turns scores into probabilities"]),
        ("tanh ← 3\nY ← ta‸nh", ["tanh : scalar int"]),
        ("f x ← 2 × x   ⍝ doubles\nY ← ‸f X", ["f x ← 2 × x\n⍝ doubles"]),
        ("f[a] x ← +/[‸a] x\nY ← f X", ["axis a : stands for axis feature"]),
        ("f‸or unit { Y ← unit }", ["Runs the block once"]),
        ("M̂ ← 1 ⋄ 𝑥 ← 2.5 ⋄ Y ← M̂+‸𝑥", ["𝑥 : scalar\n"]),
        ("Y ← oops + ‸X", ["X : [feature=3] int\n⍝ one example"]),
    ]:
        shown = await editor.type(LAYER + line).hover()
        assert all(part in shown for part in parts), (line, shown)
    assert await editor.type("a ← 1   ⍝ no‸thing").hover() == ""


async def test_hover_has_the_mathematics_of_one_statement(editor):
    alone = await editor.type(LAYER + "‸Y ← W +.× X").hover()
    assert "∑" in alone
    assert await editor.type(LAYER + "‸Y ← W +.× X\nZ ← Y +").hover() == alone
    for program in ["for t = 3 {\n  ‸a ← √t\n  b ← +/ X\n}", "f x ← {\n  ‸a ← √x\n  a + +/ X\n}\nf 2"]:
        shown = await editor.type(LAYER + program).hover()
        assert "√" in shown and "∑" not in shown


async def test_a_comment_is_no_markup(editor):
    shown = await editor.type("‸a ← 1   ⍝ ``` <b>").hover()
    assert shown.startswith("``````rosettam\na : scalar int\n⍝ ``` <b>\n``````\n")


async def test_definitions(editor):
    editor.save("lib/layers.m", "\ufeff𝑥 ← 1 ⋄ axis d = 3\nf X ← X + 1\nA f X ← A + X\nG : [g] ← 1 2\n")
    start = 'use "lib/layers.m"\nX ← 1\nX ← 2\n'
    for line, expected in [
        ("‸X", ["main.m:2 X"]),
        ("‸f X", ["lib/layers.m:2 f", "lib/layers.m:3 f"]),
        ("⍳[‸g]", ["lib/layers.m:4 g"]),
        ("h X ← ‸X", ["main.m:4 X"]),
        ("h y ← ‸X", ["main.m:2 X"]),
        ("h[g] y ← +/[‸g] y\nh G", ["main.m:4 g"]),
        ("for t = 2 {\n  y ← ‸t\n}", ["main.m:4 t"]),
        ("axis k = {a, b}\n⍳[k][k=‸b]", ["main.m:4 b"]),
        ("if 0 { y ← 1 } else {\n  y ← 2\n}\n‸y", ["main.m:5 y"]),
        ('"{‸X}"', ["main.m:2 X"]),
        ("‸relu X", []),
        ("‸nothing", []),
    ]:
        assert await editor.type(start + line).definitions() == expected, line
    editor.type(start + "⍳[‸d′]")
    [found] = await editor.client.text_document_definition_async(types.DefinitionParams(**editor.here))
    assert found.range.start == types.Position(0, 14)  # an editor will not show the byte-order mark


async def test_references_reach_the_users_of_a_file(editor):
    editor.save("runs/train.m", 'use "../lib.m"\ny ← f 1')
    editor.save("other.m", "f x ← x")
    assert await editor.type("‸f x ← x", "lib.m").references() == ["lib.m:1 f", "runs/train.m:2 f"]


async def test_completion(editor):
    editor.save("weights.npy", "")
    start = LAYER + "axis gate = {keep, forget}\nP ← (w: W, bias: X)\nf first ← first\n"
    for line, offered, absent in [
        ("Y ← ‸", ["X", "W", "f", "relu", "tanh"], ["unit", "first", "for"]),
        ("Y ← soft‸", ["softmax", "softplus"], ["X"]),
        ("Y ← +/[‸", ["unit", "feature"], ["X"]),
        ("Y ← W[unit=0, fe‸]", ["feature"], ["unit"]),
        ("Y ← W[gate=‸]", ["keep", "X"], ["unit"]),
        ("Y ← P.‸", ["P.w", "P.bias"], ["X"]),
        ("fo‸", ["for"], ["forget"]),
        ("g second ← 2 × sec‸", ["second"], []),
        ("g[along] x ← {\n  +/[al‸\n}", ["along"], []),
        ("g[along] x ← +/[along] x\n+/[‸] X", ["unit"], ["along"]),
        ('Y : [unit] ← load "we‸', ["weights.npy"], []),
        ("Y ← 1   ⍝ X‸", [], ["X"]),
    ]:
        found = await editor.type(start + line).completions()
        assert set(offered) <= found.keys() and not set(absent) & found.keys(), (line, list(found))
    found = (await editor.type(start + "‸").completions())["X"]
    assert (found.detail, found.documentation) == ("[feature=3] int", "one example")


async def test_a_backslash_name_completes_to_its_glyph(editor):
    for typed, label, completed in [("𝑥 ← \\gr", "\\grad", "𝑥 ← ∇"), ("M\\h", "\\hat", "M̂"), ("\\", "\\eta", "η")]:
        item = (await editor.type(typed + "‸").completions())[label]
        assert edited(typed, [item.text_edit]) == completed


async def test_formatting(editor):
    text = "for t = 2 {\r\n\\eta <- 𝑥 \\times 2 # M̂\r\n}\r\n"
    assert await editor.type(text).formatted() == "for t = 2 {\r\n  η ← 𝑥 × 2 ⍝ M̂\r\n}\r\n"
    assert await editor.type("a <- (1").formatted() == "a <- (1"


async def test_nothing_runs_and_only_headers_are_read(editor):
    # Sparse files, each of more than any machine's memory.
    rows, columns = 2**20, 2**18
    np.lib.format.open_memmap(editor.folder / "w.npy", "w+", np.float64, (rows, columns))
    header = json.dumps({"V": {"dtype": "F32", "shape": [rows, columns], "data_offsets": [0, 4 * rows * columns]}})
    with open(editor.folder / "v.safetensors", "wb") as file:
        file.write(struct.pack("<Q", len(header)) + header.encode())
        file.truncate(file.tell() + 4 * rows * columns)
    editor.type("""W : [r, c] ← load "w.npy"
V : [r, c] ← load "v.safetensors"
precision f32
for step = 1000000000000 { W ← W + V }
assert 0 = total W
save "out.npy" W""")
    assert await editor.diagnostics() == []
    assert (await editor.hinted()).startswith(f"W : [r«={rows}», c«={columns}»]")
    assert not (editor.folder / "out.npy").exists()


async def test_a_data_file_is_read_again_once_it_changes(editor):
    [missing] = await editor.type('X : [row, col] ← load "x.csv"').diagnostics()
    assert missing.code == "file-read"
    for rows in [2, 3]:
        editor.save("x.csv", "1,2\n" * rows)
        assert f"row«={rows}»" in await editor.hinted()
        assert await editor.diagnostics() == []


async def test_the_command_line_gives_sizes(tmp_path):
    async with started(tmp_path, "-Dbatch=5", "-Dabsent=1", "--assume-size=7") as editor:
        assert await editor.type("X : [batch, d]").hinted() == "X : [batch«=5», d«=7»]"
        assert await editor.diagnostics() == []


async def test_every_request_survives_half_typed_text(editor):
    text = (ROOT / "stones/07-cnn.m").read_text("utf-8") + 'M̂ ← {"{𝑥}" ⋄ ⍵.w[a=\\grad'
    for end in [*range(0, len(text), 41), *range(len(text) - 24, len(text))]:
        editor.type(text[:end] + "‸" + text[end + 9 :] * (end % 2))
        for request in [editor.hover, editor.hinted, editor.definitions, editor.fixes, editor.formatted]:
            await request()
        await editor.references()
        await editor.completions()
        assert all(found.code != "internal" for found in await editor.diagnostics())


if __name__ == "__main__":
    main(__file__)
