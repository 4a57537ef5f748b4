⍝ The value of an update must fit the slice.
A : [row=2, col=3] ← 0
A[row=0] ← ⍳[depth=3]   ⍝! depth
