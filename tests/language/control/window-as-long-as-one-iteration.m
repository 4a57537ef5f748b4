⍝ A kernel of one tap leaves a position for every element.
x : [n] ← 1 2 4
input last ← 0
for k ≤ 5 { w[k] ← 10.0 } until k ≥ last
y ← w +.× ⧉[n → p + k] x
output y
⍝= y [p=3] 10 20 40
