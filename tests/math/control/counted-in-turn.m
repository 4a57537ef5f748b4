⍝ Loops whose bound varies, and loops that count one axis in turn.
axis t ≤ 9
input X : [t] ← 1 2 3 4
a ← 1.5
f v ← {
  z ← v
  for k ≤ ≢[t] { z ← z × a ⋄ Z[k] ← z } until z > 4
  for k { z ← z + sin Z[k] }
  if z > 6 { z ← z + 1 } else { z ← z² }
  z
}
for t { Y[t] ← f X[t] }
s ← 1.0
for k ≤ 9 { s ← s × a ⋄ P[k] ← s } until s > 3
S ← +/ P²
for k ≤ 9 { s ← s + sin (s × a) ⋄ Q[k] ← s } until k = 2
G ← ∇a (S + (mean Q) + +/ ⌽Y)
output Y, G
