⍝ Nor do their derivatives see the iterations that did not run.
for k ≤ 9 { P[k] ← 1.0 + k } until k = 2
A ← ∇P ×/P
B ← ∇P ⌈/P
C ← ∇P +/ ⌈\P
D ← ∇P mean P
N ← argmax P
output A, B, C, D, N
⍝= A [k=3] 6 3 2
⍝= B [k=3] 0 0 1
⍝= C [k=3] 1 1 1
⍝= D [k=3] 0.333333333333 0.333333333333 0.333333333333
⍝= N [] 2
