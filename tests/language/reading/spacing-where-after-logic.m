⍝ where straight after ∨ is refused.
Y ← 0 ∨ 1 where (2, 3)   ⍝! where
