⍝ […] is each leaf's own axes, and a scalar is left as it is.
Y ← ∧/[…] (5, ⍳[i=2], 1 + ⍳[j=2])
⍝= Y.0 [] 5
⍝= Y.1 [] 0
⍝= Y.2 [] 1
