⍝ A product whose two factors are one gathered array.
precision f32
X : [row=2, col=3] ← 1 2 3 4 5 6
picked : [pick=2] ← 2 0
G ← X[col=picked]
S ← G +.×[pick] G
⍝= S [row] 10 52
