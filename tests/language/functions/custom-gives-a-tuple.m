⍝ g is called once, with the adjoints of all the leaves. One that nothing reads is 0.
(δa δb) back (x y) ← (1 + δa) × (10 + δb)
both x ← ({(⍵, 2×⍵)}, back) custom x
x ← 1
(a b) ← both x
G ← ∇x ((2×a) + 3×b)
H ← ∇x (2×a)
X : [i] ← 1 2
J ← ∇X +/ {(p q) ← both ⍵ ⋄ p×q}¨[i] X
output G, H, J
⍝= G [] 39
⍝= H [] 30
⍝= J [i=2] 33 60
