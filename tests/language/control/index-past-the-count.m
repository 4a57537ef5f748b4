for k ≤ 5 { P[k] ← k } until k = 2
Y ← P[k=3]   ⍝! index k
