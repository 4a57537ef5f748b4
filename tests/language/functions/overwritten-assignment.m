⍝ An assignment that is replaced before anything reads it is an error.
f x ← { lost ← x ⋄ lost ← 2 ⋄ lost } ⋄ Y ← f 1   ⍝! lost
