⍝ If an argument of where uses its …, another must hold all the axes without one.
Y ← ⍳[row=2] where (⍳[col=3], 0)   ⍝! row col
