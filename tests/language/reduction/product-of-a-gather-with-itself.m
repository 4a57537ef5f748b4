⍝ A product whose two factors are one gathered array.
precision f32
input X : [row=2, col=3] ← 1.0 2 3 4 5 6
input Scores : [pick=2, col] ← 0 0 1 1 0 0
G ← X[col=argmax[col] Scores]
S ← G +.×[pick] G
⍝= S [row=2] 10 52
