⍝ ∇ differentiates one scalar.
x ← 1
G ← ∇x (x, x)   ⍝! ∇
