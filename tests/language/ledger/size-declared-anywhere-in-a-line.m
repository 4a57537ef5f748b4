⍝ A size that is written in a line holds on both sides of it.
A ← ⍳[n=3] + ⍳[n]
B ← ⍳[m] + ⍳[m=2]
output A, B
⍝= A [n=3] 0 2 4
⍝= B [m=2] 0 2
