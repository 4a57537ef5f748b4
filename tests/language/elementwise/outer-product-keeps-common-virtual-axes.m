⍝ An outer product may be repeated over what both arguments allow.
a : [i, (k)] ← 1 2
X : [i, j=1, k=2] ← a ∘.× 1+⍳[j]
⍝= X [i=2,j=1,k=2] 1 1 2 2
