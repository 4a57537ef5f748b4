⍝ Tuples of matrices, a vector whose axis has no name, a padded axis, and a program that has its own `solve`.
axis g = 2
A : [i=2, j=2] ← 3 1 0.5 2
x ← 0.3 ¯1 2
I : [i] ← 1 1
D ← det[i,j] (A, A²)
(P Q) ← eigh[i,j] (A, A²)
solve ← 2
grow y ← {
  for k ≤ 5 { y ← 1.5 × y ⋄ H[k] ← sin y } until y > 4
  K ← (H ∘.× ρ[k→k′] H) + (⍳[k] ∘.= ⍳[k′])
  (w U) ← eigh[k,k′] K
  (logdet[k,k′] K) + (total cholesky[k,k′] K) + w[k′=1] + (sort[k] H)[k=0] + total (+/[k → g = H > 0] H)²
}
L ← (total D) + (total sin (P, Q)) + (total (+/[i → g=I] (A, sin A))²) + (solve × median x²) + +/ x × sort x
G ← ∇(A x) (L + (grow A[i=1, j=1]) + grow A[i=0, j=1])
output G
