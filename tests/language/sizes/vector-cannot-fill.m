axis t ≤ 8
input X : [t] ← 1 2 3
Y : [t] ← 4 5 6   ⍝! t vector default
