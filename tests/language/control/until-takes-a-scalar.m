x : [i] ← 1 2
for k ≤ 5 { x ← x + 1 } until x > 2   ⍝! scalar i
