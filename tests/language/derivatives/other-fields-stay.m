⍝ Assigning one field leaves the others the variables that they were.
P ← (a: 2, b: 3)
L ← P.a × P.b
P.a ← 7
G ← ∇P.b L
⍝= G [] 2
