input n ← 3
for k ≤ n { x ← k } until 0   ⍝! bound compile
