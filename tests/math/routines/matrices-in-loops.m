⍝ Factors and eigenvectors that the way back needs from each iteration, and from a block.
A : [i=2, j=2] ← 3 1 0.5 2
x : [i] ← 1 2
S ← A
for t = 3 {
  (λ V) ← eigh[i,j] S
  x ← (S solve[i,j] x)[j=⍳[i]] + V[j=1]
  if x[i=0] > 0.9 { S ← S + 0.1 × cholesky[i,j] S } else { S ← S × (1.1 + 0.01 × det[i,j] S) }
  S ← S + 0.01 × V × λ[j=0]
}
G ← ∇A ((+/ x²) + logdet[i,j] S)
output G
