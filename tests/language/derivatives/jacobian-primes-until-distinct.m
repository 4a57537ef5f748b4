⍝ Each of the variable's axes is primed until it differs from all before it.
X : [i=1, i′] ← 3
J ← ∂X +/[i′] X²
⍝= J [i=1,i′=1,i′′=1] 6
