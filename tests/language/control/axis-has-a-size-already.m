axis k = 4
for k ≤ 5 { x ← k } until x > 2   ⍝! k size
