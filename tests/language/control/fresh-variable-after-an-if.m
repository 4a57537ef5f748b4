⍝ Though the block did not run.
input c ← 0
x ← 3.0
y ← x
if c { y ← y×y }
A ← ∇y (y×x)
B ← ∇x (y×x)
output A, B
⍝= A [] 3
⍝= B [] 6
