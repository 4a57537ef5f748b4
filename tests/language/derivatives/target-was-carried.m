⍝ After a loop, a carried name is its last value, from which nothing flows to the last loss.
weight ← 2
for t = 2 { L ← weight² ⋄ weight ← weight − 1 }
G ← ∇weight L   ⍝! weight reassigned
