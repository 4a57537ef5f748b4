⍝ Functions may be nested in the tuple, stand on the left, and have axes, weaves or a target.
((f g) n) compose x ← n × f g x
X : [i] ← 1 2 3
A ← ((mean[i], {⍵²}¨[i]), 3) compose X
L ← +/ X²
B ← ((−, ∇X), 1) compose L
fold (f x) ← x[i=0] f x[i=2]
C ← fold (⌈, X)
output A, B, C
⍝= A [] 14
⍝= B [i=3] -2 -4 -6
⍝= C [] 3
