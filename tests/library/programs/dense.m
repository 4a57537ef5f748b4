⍝ Large enough for several threads and an arena, at sizes that fill no vector.
precision f32
axis i = 203, k = 157, j = 131
W : [i, k]   ⍝ the weights
X : [k, j]
H ← W +.× X
Y ← H − mean[i] H
output Y
