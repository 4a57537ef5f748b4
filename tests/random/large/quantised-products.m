⍝ Rows long enough for tiles of whole blocks, with a tail of rows, and slices that start inside a block.
precision f32
axis row = 43, col = 768, part = 64
x : [col]
y : [part]
A : [row, col] ← load "q8_0"
B : [row, col] ← load "q4_0"
C : [row, col] ← load "q5_0"
D : [row, col] ← load "q4_1"
E : [row, col] ← load "q4_k"
F : [row, col] ← load "q5_k"
G : [row, col] ← load "q6_k"
H : [row, col] ← load "q8_s"
K : [row, col] ← load "q8_ks"
sums W ← (stack[way] (W +.× x, (⧉[col → at + part] W)[at=32] +.× y, (⧉[col → at + part] W)[at=8] +.× y)) ÷ 32
axis way = 3
Y ← (a: sums A, b: sums B, c: sums C, d: sums D, e: sums E, f: sums F, g: sums G, h: sums H, k: sums K)
Both ← ((A +.× x) × B +.× x) ÷ 1000
All ← (+/ (B +.× x)) ÷ 100
⍝ A block's whole numbers are summed before its scale shrinks them, yet that sum must not overflow.
Huge ← (A +.× (3e36 × sin x)) ÷ 1e38
⍝ A few rows share each weight in registers, and more take it from a panel, as a scalar or along the lanes.
Few : [few=4, col]
Some : [some=8, col]
Many : [many=70, col]
Z ← (b: (B +.× Few) ÷ 32, e: (E +.× Few) ÷ 32, c: (C +.× Some) ÷ 32, a: (A +.× Many) ÷ 32, g: (G +.× Many) ÷ 32)
output Y, Z, Both, All, Huge
