⍝ Matrix multiply
⍝ Every cell of the result is the dot product of a row and a column. The one axis that they share is summed away.

axis i = 2   ⍝ runs over the rows of A, and of the result
axis k = 3   ⍝ runs along a row of A and down a column of B
axis j = 2   ⍝ runs over the columns of B, and of the result

input A : [i, k] ← 1 2 .5  ¯1 0 2    ⍝ the left matrix
input B : [k, j] ← 2 1  .5 ¯1  1 3   ⍝ the right matrix

C ← A +.× B   ⍝⍝ the product: one dot product per row and column
output C
