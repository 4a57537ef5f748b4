⍝ In the first call too, nothing flows back through the first value.
w ← 2.0
state s ← w×w
A ← ∇w (s×w)
B ← ∇s (s×s)
output A, B
⍝= A [] 4
⍝= B [] 8
