⍝ Higher derivatives through loops in a block.
input c ← 1
a ← 1.1
X : [t] ← 1 2 3
if c {
  h ← 0
  for t { h ← tanh ((a×h) + X[t]) }
  for k ≤ 30 { h ← h × a } until h > 2
} else { h ← a² }
D ← ∇a h
E ← ∇a D
J ← ∂X (h × X)
output h, D, E, J
