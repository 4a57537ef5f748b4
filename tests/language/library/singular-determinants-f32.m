⍝ The gradient of a singular matrix's determinant is its cofactors.
⍝~ 2e-5
precision f32
axis b = 5
A : [b, i=3, j=3] ← (1 2 3  4 5 6  5 7 9
                     0 1 0  0 0 1  0 0 0
                     0 2 1  0 1 1  0 5 3
                     1 2 3  2 4 6  3 6 9
                     2 0 0  0 3 0  0 1 4)
G ← ∇A +/ det[i,j] A
output G
⍝= G [b=5,i=3,j=3] 3 -6 3 3 -6 3 -3 6 -3 0 0 0 0 0 0 1 0 0 -2 0 0 -1 0 0 1 0 0 0 0 0 0 0 0 0 0 0 12 0 0 0 8 -2 0 0 6
