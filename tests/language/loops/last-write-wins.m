⍝ The last write in an iteration is the one collected.
for t = 2 { H[t] ← 1 ⋄ H[t] ← t + 5 }
output H
⍝= H [t=2] 5 6
