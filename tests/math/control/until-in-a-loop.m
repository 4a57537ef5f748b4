⍝ An axis that ends with each iteration is kept at the size of its bound.
A : [i] ← 1.5 2 3
for i {
  x ← 1.0
  for k ≤ 20 { x ← x × A[i] ⋄ P[k] ← x } until x > 10
  S[i] ← (mean P) + ⌈/ sin P
  Q ← ∇P +/ P²
  T[i] ← +/ Q × ⍳[k]
}
G ← ∇A +/ S
H ← ∇A (+/ G × T)
output S, T, G, H
