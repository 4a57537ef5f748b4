⍝ An inner loop may not reuse the outer one's name.
for step = 2 { for step { Y ← 1 } }   ⍝! step
