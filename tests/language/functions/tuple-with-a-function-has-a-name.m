⍝ Its arrays are variables like any others, and outlast the loop that made them.
apply (f x) ← f x
x ← 2
for t = 3 { T ← ({⍵²}, x + t) }
Y ← apply T
(g z) ← T
Z ← g g z
straight ← (⌊, {⍺})
G ← ∇x (Y + straight custom x)
output Y, Z, G
⍝= Y [] 16
⍝= Z [] 256
⍝= G [] 9
