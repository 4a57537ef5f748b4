⍝ An array is paired with every leaf, at any depth.
Y ← (10, 20) + ((1, 2), 3)
⍝= Y.0.0 [] 11
⍝= Y.0.1 [] 12
⍝= Y.1 [] 23
