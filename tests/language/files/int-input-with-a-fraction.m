⍝ The data for an int input is whole.
ids : [row, col] int   ⍝! ids
⍝$ --in ids=data/matrix.npy
