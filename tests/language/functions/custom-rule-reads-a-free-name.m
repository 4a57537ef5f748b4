⍝ g sees a free name as it is at the call.
gain ← 2 ⋄ x ← 3
Y ← ({⍵}, {gain × ⍺}) custom x
gain ← 100
G ← ∇x Y²
output G
⍝= G [] 12
