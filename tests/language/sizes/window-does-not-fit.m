axis t ≤ 8, k = 3
input X : [t] ← 1 2
Y ← ⧉[t → y + k] X   ⍝! k longer t=2
