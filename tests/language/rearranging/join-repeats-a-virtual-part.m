⍝ The other axes of a join agree as for where, and a sum may name a part twice.
axis E = 1, J ≅ E + E
x : [b=2, E] ← 1 2
one : [E, (b)] ← 9
Y ← join[J] (x one)
⍝= Y [b=2,J=2] 1 9 2 9
