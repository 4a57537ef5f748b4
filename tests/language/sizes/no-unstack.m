axis t ≤ 8
input X : [t] ← 1 2 3
(a b c) ← unstack[t] X   ⍝! unstack t
