⍝ A rename may not give an axis twice.
A : [state=2, state′] ← 1 2 3 4
Y ← ρ[state→state′] A   ⍝! state′
