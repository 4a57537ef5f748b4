⍝ (1 0) is a vector, not a pair.
Y ← 1 where (1 0)   ⍝! where
