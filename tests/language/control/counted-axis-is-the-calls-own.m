⍝ Even if the ledger had the name where the function was defined.
axis k = 2
sum x ← { for k ≤ 9 { x ← 2×x ⋄ P[k] ← x } until x > 9 ⋄ +/P }
Y ← (sum 1) + ⍳[k]
⍝= Y [k=2] 30 31
