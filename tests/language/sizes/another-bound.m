axis t ≤ 8
axis t ≤ 9   ⍝! t already
input X : [t] ← 1 2
