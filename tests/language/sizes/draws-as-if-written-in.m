⍝ `seed` starts the same numbers again.
axis t ≤ 8, u = 3
input X : [t] ← 1 2 3
seed 5
A ← normal[b=2, t]
seed 5
B ← normal[b, u]
Same ← ∧/[…] (A[t=⍳[u]] = B)
⍝= Same [] 1
