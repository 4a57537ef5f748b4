⍝ A number binds a scalar input, or fills an array.
input η ← 1
input v : [n=2] ← 0
Y ← η + v
⍝$ --in η=0.5 --in v=2
⍝= Y [n=2] 2.5 2.5
