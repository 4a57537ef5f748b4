axis t ≤ 8
axis t = {a, b, c}   ⍝! t already
input X : [t] ← 1 2 3
