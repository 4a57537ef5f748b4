pair x ← (sin, x)
T ← pair 1   ⍝! holds function
