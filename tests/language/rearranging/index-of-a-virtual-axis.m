⍝ Only a real axis can be indexed.
b : [col, (row)] ← 1 2 3
Y ← b[row=0]   ⍝! row
