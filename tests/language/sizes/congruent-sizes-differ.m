axis t ≤ 8, u ≤ 5, t ≅ u   ⍝! t=2 u=3
input X : [t] ← 1 2
input Y : [u] ← 1 2 3
