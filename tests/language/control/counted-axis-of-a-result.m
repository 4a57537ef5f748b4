⍝ The caller declares it, with the size that the call counted.
doubled x ← { for k ≤ 9 { x ← 2×x ⋄ P[k] ← x } until x > 9 ⋄ P }
P ← doubled 3
Y ← P + ⍳[k]
⍝= Y [k=2] 6 13
