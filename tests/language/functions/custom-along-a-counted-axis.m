⍝ The rule sees just the iterations that ran.
x ← 1
h ← x
for k ≤ 10 { h ← 2 × h ⋄ P[k] ← h } until h > 7
G ← ∇x +/ ({⍵}, {⍺ + mean ⍺}) custom P
W ← ∇x +/ {({⍵}, {5}) custom ⍵}¨[k] P
output G, W
⍝= G [] 28
⍝= W [] 70
