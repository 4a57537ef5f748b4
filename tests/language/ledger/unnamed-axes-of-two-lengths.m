⍝ An unnamed axis matches only another of its length.
Y ← 1 2 + 1 2 3   ⍝! 2 3
