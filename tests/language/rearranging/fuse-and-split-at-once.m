⍝ Arrows act at once, even where one makes the axis that another takes away.
axis a = 2, b = 1, c = 2, K ≅ a × b, K ≅ c × d
X ← ⍳[a] ∘.+ ⍳[b] ∘.+ 10×⍳[K]
Y ← ρ[a×b→K, K→c×d] X
⍝= Y [K=2,c=2,d=1] 0 10 1 11
