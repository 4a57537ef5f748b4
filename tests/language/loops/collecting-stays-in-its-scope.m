⍝ A function cannot collect for its caller's loop.
keep x ← { history[t] ← x ⋄ history } ⋄ for t = 2 { Y ← keep t }   ⍝! history
