⍝ Sorting and solving along an axis that the caller sizes, and along one that a loop counts.
axis t ≤ 6, bin = 2
input X : [t] ← 0.3 1.5 ¯0.7 0.9
c ← 1.3
h ← 0.2
for k ≤ 9 { h ← c × h ⋄ P[k] ← sin (7 × h) } until h > 0.5
fit[a] x ← {
  K ← (x ∘.× ρ[a→a′] x) + (⍳[a] ∘.= ⍳[a′]) × (2 + c)
  (w U) ← eigh[a,a′] K
  S ← +/[a → bin = x > 0] x
  (+/[a′] (K solve[a,a′] sort[a] x)²) + (logdet[a,a′] K) + (total cholesky[a,a′] K) + w[a′=0] + +/ S²
}
G ← ∇(X c) ((fit[t] X) + fit[k] P)
output G
