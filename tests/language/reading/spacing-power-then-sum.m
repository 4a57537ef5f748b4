⍝ * outranks +.
x ← 3
Y ← x*2 + 1   ⍝! (x*2)
