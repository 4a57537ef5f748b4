⍝ An update takes labels, and works leaf by leaf.
axis G = {i, f}
P ← (a: ⍳[G], b: 10 × ⍳[G])
P[G=i] ← (a: 5, b: 6)
P[G=f] ← 7
output P
⍝= P.a [G=2] 5 7
⍝= P.b [G=2] 6 7
