for k = 5 { x ← k } until x > 2   ⍝! until bound
