X : [i] ← 1 2
"X is {X}"   ⍝! X scalar
