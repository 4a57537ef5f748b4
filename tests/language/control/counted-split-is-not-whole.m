for k ≤ 9 { P[k] ← k } until k = 2
axis h = 2, k ≅ h × d   ⍝! d whole
F ← ρ[k→h×d] P
