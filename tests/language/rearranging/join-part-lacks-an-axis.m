⍝ A part with only its own axis is no scalar.
axis E = 1, D = 2, J ≅ E + D
x : [batch=2, E] ← 1 2
h : [D] ← 3 4
Y ← join[J] (x h)   ⍝! batch
