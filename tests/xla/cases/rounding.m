⍝ Were a product fused with the subtraction of its maximum, no difference would be exactly 0.
precision f32
axis row = 500, class = 7
Z ← normal[row, class] × normal[row, class] × 3.3e9
Tops ← +/[class] ((Z − ⌈/[class] Z) = 0)
Shares ← +/[class] softmax[class] Z
Total ← logsumexp[class] (normal[row, class] ÷ √14)
N ← 1 + ⍳[row]
Ones ← +/[row] ((N ÷ N) = 1)
Multiples ← +/[row] (((49 × N) ÷ 49) = N)
Floors ← +/[row] ((⌊ ((49.0 × N) ÷ 49)) = N)
⍝ The same for a mean, which XLA takes as a product with a reciprocal.
M ← mean[class] Z
Centres ← +/[row] (((⌈/[class] ((⍳[row] ∘.≥ ⍳[class] − 6) where (M ∘.+ 0 × ⍳[class], ¯∞))) − M) = 0)
output Tops, Shares, Total, Ones, Multiples, Floors, Centres
