⍝ Calls whose own axes follow from sizes that vary.
axis b ≤ 4, t ≤ 16, n ≅ b × t
input X : [t] ← 1 4 2 5 3
input U : [b] ← 1 2
K : [k] ← 1 2 3
conv V ← { Z ← tanh (+/[k] K × 0 ⧉[t → 2y + k − 1] V) ⋄ mean Z² }
run[a] V ← { s ← 0 ⋄ for j = ≢[a] { s ← sin (s + V[a=j]) } ⋄ s }
F ← ρ[b×t→n] (U ∘.× ⌽X)
L ← (conv (0.1×X)) + (run[t] X) + (run[n] F) + ⌈/ +\ F
G ← ∇(X U K) L
output L, G
