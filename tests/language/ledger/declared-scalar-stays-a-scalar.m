⍝ [] declares a scalar, and later assignments are held to it.
rate : [] ← 1
rate ← ⍳[step=2]   ⍝! rate step
