axis t ≤ 8
input X : [t] ← 1 2 3
Y ← stack[t] (1, 2, 3)   ⍝! stack t
