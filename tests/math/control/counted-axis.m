⍝ Each kind of work along an axis that a loop has counted.
a ← 1.3 ⋄ x ← 1
for k ≤ 40 { x ← x × a ⋄ P[k] ← x } until x > 5
s ← 0
for k { s ← sin (s + P[k]) }
L ← s + (⌈/ sin P) + (+/ ⌽ +\ P) + (×/ (P ÷ 2)) + P[k = ≢[k] − 1] + +/ (softmax[k] P) × ⍳[k]
G ← ∇a L
δP ← ∇P L
H ← ∇a G
J ← ∂a P
M ← ∇x +/ P
output L, G, δP, H, J, M
