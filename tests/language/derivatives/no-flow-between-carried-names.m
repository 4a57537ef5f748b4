⍝ Sharing a loop is not flow.
start ← 2
a ← start ⋄ b ← 1
for t = 2 { a ← a + 1 ⋄ b ← b + 1 }
G ← ∇start b   ⍝! start
