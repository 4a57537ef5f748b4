⍝ Multi-head attention

axis batch = 8, token = 64, key ≅ token, D = 256, head = 8, d = 32
X : [batch, token, D]
W_Q : [D, head, d] ⋄ W_K : [D, head, d] ⋄ W_V : [D, head, d] ⋄ W_O : [head, d, D]

Q ← X +.× W_Q
K ← ρ[token→key] (X +.× W_K)
V ← ρ[token→key] (X +.× W_V)
P ← softmax[key] (⍳[token] ∘.≥ ⍳[key]) where ((Q +.×[d] K) ÷ √≢[d], ¯∞)
Y ← (P +.×[key] V) +.×[head,d] W_O
