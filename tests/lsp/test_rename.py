"""A rename reaches every use of a name, and is refused if it could change what a program means."""

import re
import subprocess

import numpy as np
import pytest
from editor import CURSOR, main
from mc_case import MC, ROOT
from pygls.exceptions import JsonRpcException

# Each «name» is to become `new`, wherever among them the cursor is.
RENAMED = {
    "a value, and not its namesakes": "axis X = 2\n«X» ← ⍳[X]\nf X ← X + 1\nP ← (X: «X»)\n«X» ← f (P.X + «X»)",
    "a parameter": "X ← 1\nf («X» y) ← {«X» + ⍵} y\nf (X X)",
    "a free name": "f y ← y × «W»\n«W» ← 2\nf 3",
    "both headers, and an alias's source": "«f» x ← x + 1\na «f» x ← a × «f» x\ng ← «f»\n2 g 3",
    "a value in texts, targets and outputs": '«w» ← 2\n"is {«w»}"\n(«w» b) ← (∇«w» «w»², 1)\noutput «w», b',
    "wide characters": "M̂ ← 1 ⋄ «𝑥» ← 2 ⋄ M̂+«𝑥»",
    "both spellings": "«\\eta» <- 2\n«η» + «\\eta»",
    "the program's own σ": "«σ» ← 2\nf x ← x × «σ»\nf «σ»",
    "an axis with its primes": "axis «t» = 2\nt ← 5\nt + +/[«t»′] ρ[«t»→«t»′] ⍳[«t»]",
    "an axis with a hyphen": "axis «kernel-y» = 2\n⍳[«kernel-y»]",
    "a loop's axis and coordinate": "X : [«t»] ← 1 2\nf y ← y + X[«t»]\nfor «t» { H[«t»] ← «t» + f 1 }\nH",
    "an axis parameter": "axis a = 2\nf[«a»] X ← ≢[«a»] × +/[«a»] X\nf[a] ⍳[a]",
    "a call's own axis": "f x ← +/[«k»] (x ∘.+ ⍳[«k»=3])\nf ⍳[k=2]",
    "an own axis that the caller takes": "f x ← x × ⍳[«n»=4]\naxis «n» = 4\n+/[«n»] f 2",
    "a size that names a window": "«M» ← 2\naxis t = 4, k = «M»\nwindow t → y + k\n⧉[«M»] ⍳[t]",
    "a local copy that a loop carries": "«s» ← 1\nf x ← {\n  for i = 2 { «s» ← «s» + x }\n  «s»\n}\nf 2",
    "a block that is not chosen": "if 0 { «y» ← 1 ⋄ z ← «y» } else { «y» ← 2 }\n«y»",
    "a path that only another -D takes": "on ← 1\n«W» ← 5\nf x ← {\n  if on { «W» ← x }\n  «W»\n}\nf 2",
    "a function that nothing calls": "«W» ← 1\nf x ← x + «W»\ng W ← W\nh x ← {\n  W ← x\n  W\n}\n«W»",
    "an axis in a function that nothing calls": "axis «d» = 2\nf d ← +/[«d»] d\n⍳[«d»]",
    "a value beside a label of its name": "axis G = {i, f}\n«f» ← 0.5\n«f» × ⍳[G][G=f]",
}

# The program, the new name, and a part of the reason.
REFUSED = [
    ("‸a ← 1\nb ← 2\na + b", "b", "is taken"),
    ("W ← 1\nf ‸x ← x + W\nf 2", "W", "is taken"),
    ("‸W ← 1\nf x ← x + W", "x", "is taken"),
    ("‸f x ← x\nf relu 1", "relu", "is taken"),
    ("axis ‸a = 2, b = 2\n⍳[a] ∘.+ ⍳[b]", "b", "is taken"),
    ("axis ‸a = 2\nf[b] X ← ≢[a] × +/[b] X", "b", "is taken"),
    ("axis G = {i, f}\n‸n ← 0\nh Z ← Z[G=n]", "f", "is taken"),
    ("X : [t] ← 1 2\nf[a] ‸u ← X[a] + u\nfor t { H[t] ← f[t] 0 }", "t", "is taken"),
    ("‸a ← 1\nf x ← x + later", "later", "is taken"),
    ("axis ‸a = 2", "b′", "prime"),
    ("‸f x ← x\nf 1", "output", "would not be read"),
    ("‸X ← 1 2\n+\\X", "eta", "would not be read"),
    ("axis k = 2\n⧉[t → 2‸y + k] ⍳[t=4]", "e3", "would not be read"),
    ("for ‸t = 2 { y ← t }", "a-b", "would not be read"),
    ("‸f x ← x\nassert 1\nf 1", "assert", "`assert`"),
    ("‸a ← 1", "a-b", "hyphen"),
    ("‸a ← 1", "2x", "not a name"),
    ("‸a ← 1", "a b", "not a name"),
    ("‸a ← 1", "⍵", "not a name"),
    ("‸a ← 1", "", "empty"),
    ("‸relu 1", "r", "predefined"),
    ("‸tanh 1", "r", "built in"),
    ("{‸⍵} 1", "r", "built in"),
    ("f x ← relu x\ny ← f 1\n‸relu x ← x\nf 2", "r", "predefined"),
    ("axis G = {‸i, f}", "j", "label"),
    ("axis G = {i, f}\n‸f ← 0\n⍳[G][G=f]", "g", "label"),
    ("‸ε ← 1 ⋄ V ← 1\n1 ÷ √V + ε", "e", "would be at fault"),
    ("P ← (w: 1)\nP.‸w", "v", "no value, function or axis"),
    ("f x ← x + ‸W", "V", "no program here defines"),
    ("‸a ← 1\nb ← (a", "c", "mend its errors"),
    ('use "absent.m"\n‸a ← 1', "c", "mend its errors"),
    ('‸W : [i] ← load "both.npz"', "V", "key"),
    ('‸W ← 1\nsave "out.npz" W', "V", "key"),
    ('‸W ← 1\nif exists "absent.npz" { W ← load "absent.npz" }', "V", "key"),
    ('‸mass : [row] ← load "table.csv"', "span", "heading"),
    ('W : [‸i] ← load "named.safetensors" "W"', "j", "saved with the axes"),
]


def printed(program, folder):
    command = [MC, "-", "--engine=reference"]
    return subprocess.run(command, input=program, cwd=folder, capture_output=True, encoding="utf-8", check=True).stdout


def numbers(text):
    return re.findall(r"[\d.]+", text)


@pytest.mark.parametrize("marked", RENAMED.values(), ids=RENAMED)
async def test_every_use_is_renamed(editor, marked):
    plain, expected = re.sub("[«»]", "", marked), re.sub("«.*?»", "new", marked)
    for mark in re.finditer("«", marked):
        editor.type(re.sub("[«»]", "", marked[: mark.start()] + CURSOR + marked[mark.start() :]))
        assert await editor.renamed("new") == {"main.m": expected}
    assert numbers(printed(plain, editor.folder)) == numbers(printed(expected, editor.folder)) != []


async def test_a_change_of_meaning_is_refused(editor):
    np.savez(editor.folder / "both.npz", W=[1.0], V=[2.0])
    editor.save("table.csv", "mass,span\n1,2\n3,4\n")
    printed('W : [i] ← 1 2\nsave "named.safetensors" W', editor.folder)
    for program, name, reason in REFUSED:
        with pytest.raises(JsonRpcException) as refusal:
            await editor.type(program).renamed(name)
            pytest.fail(f"renamed in {program}")
        assert reason in refusal.value.message, program


async def test_a_loaded_name_that_is_no_key(editor):
    np.save(editor.folder / "w.npy", [1.0])
    np.savez(editor.folder / "w.npz", W=[1.0], V=[2.0])
    editor.save("w.csv", "1,2\n3,4\n")
    for rest in [' : [i] ← load "w.npy"', ' : [i] ← load "w.npz" "W"', ' : [i, j] ← load "w.csv"']:
        assert await editor.type("‸W" + rest).renamed("V") == {"main.m": "V" + rest}


async def test_a_new_name_may_be_typed_in_ascii(editor):
    assert await editor.type("‸a ← 1 ⋄ a").renamed("\\eta'") == {"main.m": "η′ ← 1 ⋄ η′"}
    assert await editor.type("axis a = 2 ⋄ ⍳[‸a']").renamed("b-c'") == {"main.m": "axis b-c = 2 ⋄ ⍳[b-c′]"}


async def test_across_use_in_both_directions(editor):
    editor.save("lib/layers.m", "axis d = 2\ndense x ← W × x\n")
    editor.save("runs/other.m", 'use "../lib/layers.m"\nW ← 3\ndense ⍳[d]\n')
    editor.save("unrelated.m", "W ← 1\naxis d = 5\n")
    editor.save("matlab.m", "% use W\nW = 1;\n")
    assert await editor.type('use "lib/layers.m"\n‸W ← 2\ndense 1').renamed("V") == {
        "main.m": 'use "lib/layers.m"\nV ← 2\ndense 1',
        "lib/layers.m": "axis d = 2\ndense x ← V × x\n",
        "runs/other.m": 'use "../lib/layers.m"\nV ← 3\ndense ⍳[d]\n',
    }
    editor.type("axis ‸d = 2\ndense x ← W × x\n", "lib/layers.m")
    assert (await editor.renamed("e")).keys() == {"lib/layers.m", "runs/other.m"}

    editor.save("runs/other.m", 'use "../lib/layers.m"\naxis e = 2\n')
    with pytest.raises(JsonRpcException, match="`e` is taken, at other.m:2"):
        await editor.renamed("e")


async def test_the_chat_example_without_its_weights(editor):
    text = (ROOT / "examples/chat/llama.m").read_text("utf-8")
    for name in ["Wq", "layer", "rope", "weights", "θ"]:
        word = rf"(?<![\w.])(?<!the ){name}\b"
        editor.type(re.sub(word, CURSOR + name, text, count=1))
        assert await editor.renamed("new") == {"main.m": re.sub(word, "new", text)}


if __name__ == "__main__":
    main(__file__)
