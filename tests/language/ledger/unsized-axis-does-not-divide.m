⍝ The size that a vector gives must come out whole.
X : [row, col=2] ← 1 2 3   ⍝! row
