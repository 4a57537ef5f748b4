⍝ A bare +.× needs a shared axis.
Y ← ⍳[row=2] +.× ⍳[col=2]   ⍝! row col
