⍝ A loop that is under way keeps its count, though its body takes over the axis that gave it.
for k ≤ 9 { x ← k } until k = 2
axis turn ≅ k
S ← 0
for turn { for k ≤ 4 { S ← S + 1 } until k = 1 }
⍝= S [] 6
output S
