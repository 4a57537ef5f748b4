⍝ Matrices that have no name, in calls, weaves and batches, to a second order.
A : [b=2, j=3, i=3] ← 4 1 0.5  3 5 1  0.5 1 3   2 0 1  ¯1 6 2  0 1 9
B : [i, n=2] ← 1 2 3 0 1 0
spread M ← {
  (w U) ← eigh[i,j] M
  (+/[j] w²) + +/[i,j] sin (U × (⍳[i] ∘.+ ⍳[j]))
}
c ← 0.3
G ← ∇(A B c) total ((A + c) solve[i,j] (sin B))²
H ← ∇A +/[b] ((spread¨[b] A) + (det[i,j] (A × c)) + total sin cholesky[i,j] (A + c))
Q ← ∇c total (∇A +/[b] ((spread (A + c)) + (logdet[j,i] (A + c)) + +/[i,j] cholesky[j,i] (A + c)))²
output G, H, Q
