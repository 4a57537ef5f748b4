⍝ Inside a loop, nothing flows through a carried name's past.
start ← 2
h ← start
for t = 2 { G ← ∇start h² ⋄ h ← h + 1 }   ⍝! start
