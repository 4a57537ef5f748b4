⍝ After the fault the condition would never come true.
X : [i] ← 1 2 3
for k ≤ 1000000000000 { y ← X[i=k] } until y > 3
output y
