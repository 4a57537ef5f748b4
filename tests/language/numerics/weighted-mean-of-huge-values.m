⍝ A softmax's weights sum to 1, so their product with finite values is finite.
precision f32
Z : [query=2, key=100] ← 0.01 × ⍳[query] ∘.× ⍳[key]
V : [key, value=3] ← 3e38
A ← ((softmax[key] Z) +.×[key] V) ÷ 1e38
⍝= A [query=2,value=3] 3 3 3 3 3 3
⍝~ 1e-5
