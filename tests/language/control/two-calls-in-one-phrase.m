⍝ The second call ends the axis of the first, whose value is already under way.
doubled x ← { for k ≤ 9 { x ← 2×x ⋄ P[k] ← x } until x > 9 ⋄ P }
S ← total (doubled 1, doubled 3)
output S
⍝= S [] 48
