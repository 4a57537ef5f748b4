⍝ A function may stand in parentheses, or be given a name.
A : [row=2, col=3] ← 1 5 2 7 3 4
plus ← +
X ← (+/[col]) A
Y ← 1 plus 2
Z ← 2 ∘.pow ⍳[k=3]
output X, Y, Z
⍝= X [row=2] 8 14
⍝= Y [] 3
⍝= Z [k=3] 1 2 4
