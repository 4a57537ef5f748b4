⍝ An index that shares an axis with the array names one element for each coordinate of it.
X : [row=2, col=3] ← 0
choice : [row] ← 2 0
V : [row] ← 1.5 2.5
X[col=choice] ← V
G ← ∇V +/[…] (X × ⍳[col])
output X, G
⍝= X [row=2,col=3] 0 0 1.5 2.5 0 0
⍝= G [row=2] 2 0
