⍝ Functions and texts are no results.
(a b) ← (1, 2)
f x ← x
path ← "x"
⍝= b [] 2
