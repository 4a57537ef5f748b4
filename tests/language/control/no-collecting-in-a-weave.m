sum x ← { for k ≤ 9 { x ← 2×x ⋄ P[k] ← x } until x > 9 ⋄ +/P }
Y ← sum¨[i] (1 + ⍳[i=2])   ⍝! weave collected k
