⍝ where chooses leaf by leaf, from any pair.
pair ← ((a: 1, b: 2), (a: 30, b: 40))
Y ← (a: 1, b: 0) where pair
⍝= Y.a [] 1
⍝= Y.b [] 40
