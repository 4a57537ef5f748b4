input c ← 0
T ← (a: 1, b: 2)
if ~c { T.a ← 0.5 }
if c { U ← (1, 2) } else { U ← 5 }
output T, U
⍝= T.a [] 0.5
⍝= T.b [] 2
⍝= U.0 [] 5
⍝= U.1 [] 5
