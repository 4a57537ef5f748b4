⍝ A constant index is flow only where it is the index.
x ← 1
V : [i] ← 5 7
A ← V[i=x]
G ← ∇x V[i=1]   ⍝! x
