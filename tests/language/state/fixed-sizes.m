axis t ≤ 4
input X : [t] ← 1 2
state s : [t] ← 0   ⍝! s t size
