⍝ The derivatives of asin keep their digits near 0 and near 1.
input small ← 1e¯12
input near ← 1 − 2 pow ¯30
A ← 1e12 × ∇small ∇small asin small
B ← ∇near acos near
output A, B
⍝~ 1e-12
⍝= A [] 1
⍝= B [] -23170.4750113156
