⍝ Where a named axis is virtual in one factor, the product is element-wise, and keeps its order.
A : [row=2, col=3, k=1] ← 1 5 2 7 3 4
w : [k, (row), (col)] ← 2
Y ← +/[row] w × A
⍝= Y [col=3,k=1] 16 16 12
