⍝ Products, sums and windows of it go by the iterations that ran.
for k ≤ 9 { P[k] ← 1 + k } until k = 3
axis h = 2, k ≅ h × d, J ≅ k + h, w = 3
F ← ρ[k→h×d] P
C ← join[J] (P, 10×⍳[h])
W ← +/[w] ⧉[k → y + w] P
R ← ⌽ +\ P
output F, C, W, R
⍝= F [h=2,d=2] 1 2 3 4
⍝= C [J=6] 1 2 3 4 0 10
⍝= W [y=2] 6 9
⍝= R [k=4] 10 6 3 1
