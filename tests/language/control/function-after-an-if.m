input c ← 0
if c { f x ← x } else { f x ← 2×x }
Y ← f 1   ⍝! f path
