found ← exists 3   ⍝! path
