⍝ An update in a function is local too.
cache : [t=2] ← 0
store x ← { cache[t=0] ← x ⋄ x } ⋄ Y ← store 1   ⍝! cache
