⍝ An axis may have several products, and a sum beside them.
axis K = 6, a = 2, K ≅ a × b, K ≅ b × a, K ≅ a + c
X ← ρ[K→a×b] ⍳[K]
Y ← ρ[K→b×a] ⍳[K]
(p q) ← split[K] ⍳[K]
output X, Y, q
⍝= X [a=2,b=3] 0 1 2 3 4 5
⍝= Y [b=3,a=2] 0 1 2 3 4 5
⍝= q [c=4] 2 3 4 5
