⍝ The evidence of a Gaussian process, by a solve and by a Cholesky factor.
axis i = 4, j ≅ i
X : [i] ← 0 0.5 1.2 2
Y : [i] ← 0.1 0.4 1 0.8
ℓ ← 0.7 ⋄ s ← 0.2
K ← (* −((X ∘.− ρ[i→j] X) ÷ ℓ)²) + s × (⍳[i] ∘.= ⍳[j])
α ← K solve[i,j] Y
E ← (α +.×[j] ρ[i→j] Y) + logdet[i,j] K
L ← cholesky[i,j] K
F ← (+/ (L solve[i,j] Y)²) + 2 × +/ ⍟ L[j=⍳[i]]
G ← ∇(ℓ s) E
H ← ∇(ℓ s) F
output G, H
