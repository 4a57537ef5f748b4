⍝ Top-k and top-p sampling
⍝ It draws a token from the k likeliest, and of those from the fewest that make up the share p.

precision f32
scores : [vocab]
input temperature ← 0.8
input p ← 0.95
axis k = 40

Best ← ⍒[vocab→k] scores
Z ← scores[vocab=Best] ÷ temperature
P ← softmax[k] Z
Kept ← (⍳[k] = 0) ∨ ((+\[k] P) − P) < p
token ← Best[k = categorical[k] Kept where (Z, ¯∞)]
output token
