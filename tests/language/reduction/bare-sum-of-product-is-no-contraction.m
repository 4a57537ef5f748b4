⍝ A bare +/ of a product needs the axes to agree.
A : [row=2, col=3] ← 1 5 2 7 3 4
v : [col] ← 1 0 2
Y ← +/ A × v   ⍝! row
