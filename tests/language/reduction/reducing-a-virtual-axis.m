⍝ An axis that is only virtual cannot be reduced.
b : [col, (row)] ← 1 2 3
Y ← +/[row] b   ⍝! row
