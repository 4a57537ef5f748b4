⍝ ∧ outranks ∨.
Y ← 0 ∧ 1 ∨ 1   ⍝! ∧ ∨
