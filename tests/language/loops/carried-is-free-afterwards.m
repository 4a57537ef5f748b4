⍝ A carried name is held to its type only inside the loop.
x ← 0
for t = 2 { x ← x + 1 }
x ← x + ⍳[i=2]
⍝= x [i=2] 2 3
