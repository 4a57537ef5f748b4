input c ← 0
if c { x ← 1 }
else { x ← 2 }   ⍝! else line
