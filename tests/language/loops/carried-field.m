⍝ Assigning a field carries the tuple.
P ← (a: 1, b: 5)
for t = 3 { P.a ← P.a × 2 }
output P
⍝= P.a [] 8
⍝= P.b [] 5
