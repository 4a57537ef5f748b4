⍝ Long enough for the tiles above the diagonal to be skipped.
precision f32
axis query = 277, key ≅ query
Q : [query, depth=9]
K : [key, depth]
V : [key, width=11]
A ← (softmax[key] (⍳[query] ∘.≥ ⍳[key]) where (Q +.× K, ¯∞)) +.× V
(dQ dK dV) ← ∇(Q K V) total sin A
output A, dQ, dK, dV
