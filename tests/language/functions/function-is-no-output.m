T ← (sin, 1)
output T   ⍝! holds function
