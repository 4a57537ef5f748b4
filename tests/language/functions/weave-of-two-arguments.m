⍝ Both arguments are sliced, leaves without the axis pass whole, and weaves nest.
A : [row=2, col=3] ← 1 5 2 7 3 4
(w b) affine x ← b + w +.× x
X ← (⍳[col], 10×⍳[row]) affine¨[row] A
Y ← {⍵ + 1}¨[row]¨[col] A
Z ← +/¨[col] A
output X, Y, Z
⍝= X [row=2] 9 21
⍝= Y [col=3,row=2] 2 8 6 4 3 5
⍝= Z [col=3] 8 8 6
