⍝ A file must fit the ledger.
X : [row=3, col] ← load "data/matrix.npy"   ⍝! row matrix.npy
