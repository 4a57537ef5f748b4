⍝ +.× leaves nothing virtual, not even the contracted axis.
A : [row=2, col=3] ← 1 5 2 7 3 4
Y ← A − A +.× ⍳[col]   ⍝! col
