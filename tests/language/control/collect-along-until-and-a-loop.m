for k ≤ 3 { for j = 2 { H[j,k] ← j + 10×k } } until k = 1
output H
⍝= H [j=2,k=2] 0 10 1 11
