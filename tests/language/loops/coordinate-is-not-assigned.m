⍝ The body may not assign the loop's name.
for step = 2 { step ← 1 }   ⍝! step
