⍝ Two arguments of where may use their … if the third holds every axis.
A : [row=2, col=3] ← 1 5 2 7 3 4
Y ← ⍳[row] where (⍳[col], A)
⍝= Y [row=2,col=3] 1 5 2 0 1 2
