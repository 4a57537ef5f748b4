⍝ An input's data sizes its axis, whatever the length of the default.
input v : [n] ← 1 2
Y ← ≢[n]
⍝$ --in v=data/vector.npy
⍝= Y [] 3
