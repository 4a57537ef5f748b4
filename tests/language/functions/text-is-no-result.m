f x ← "text"
Y ← f 1   ⍝! result text
