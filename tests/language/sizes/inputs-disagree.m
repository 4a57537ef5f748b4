axis t ≤ 8
input X : [t] ← 1 2
input Y : [t] ← 1 2 3   ⍝! t 2 3
