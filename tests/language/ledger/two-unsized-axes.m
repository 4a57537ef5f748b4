⍝ A vector sizes only one axis.
X : [row, col] ← 1 2 3 4   ⍝! row col
