input c ← 1
if c { for k ≤ 5 { P[k] ← k } until k = 2 ⋄ Y ← P } else { Y ← 0 }
S ← +/ Y   ⍝! Y k ended
