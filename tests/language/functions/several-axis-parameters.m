⍝ Axis parameters are matched in order, may be primed, and may be passed on.
A : [row=2, col=3] ← 1 5 2 7 3 4
f[a, b] X ← ρ[b→b′] mean[a] X
Y ← f[row, col] A
⍝= Y [col′=3] 4 4 3
