T ← (sin, 1)
for t = 2 { (f x) ← T ⋄ T ← (f, f x) }   ⍝! carried
