⍝ Only a lone axis parameter takes a list.
A : [row=2, col=3] ← 1
pool[a, b] X ← +/[a] +/[b] X
Y ← pool[row] A   ⍝! pool
