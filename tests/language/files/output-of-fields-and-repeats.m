⍝ output takes fields, and names a result once however often it is asked for.
P ← (w: 1, b: 2)
output P.b, P
⍝= P.b [] 2
⍝= P.w [] 1
