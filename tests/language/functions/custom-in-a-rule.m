⍝ A second derivative uses the rule of a `custom` that stands in g.
tenfold x ← ({⍵}, {10 × ⍺}) custom x
δ back (x y) ← tenfold (δ × 2 × x)
square x ← ({⍵²}, back) custom x
X : [i] ← 1 3
J ← ∂X square X
G ← ∇X total J
output J, G
⍝= J [i=2,i′=2] 2 0 0 6
⍝= G [i=2] 20 20
