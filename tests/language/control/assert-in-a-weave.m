checked x ← { assert x > 0, "positive" ⋄ x }
Y ← checked¨[i] (1 − ⍳[i=2])   ⍝! positive
