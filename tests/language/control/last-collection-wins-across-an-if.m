for i = 3 { H[i] ← 0 ⋄ if i = 1 { H[i] ← 5 } }
output H
⍝= H [i=3] 0 5 0
