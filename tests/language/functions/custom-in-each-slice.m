⍝ Each slice and each iteration clips its own adjoint, though the argument is the same in all.
clip x ← ({⍵}, {2 ⌊ ⍺}) custom x
X : [i] ← 1 3 5
w ← 4
woven ← ∇w +/ {⍵ × clip w}¨[i] X
s ← 0
for i { s ← s + X[i] × clip w }
looped ← ∇w s
twice ← ∇w ((3 × clip w) + 5 × clip w)
once ← ∇w (+/ X × clip w)
output woven, looped, twice, once
⍝= woven [] 5
⍝= looped [] 5
⍝= twice [] 4
⍝= once [] 2
