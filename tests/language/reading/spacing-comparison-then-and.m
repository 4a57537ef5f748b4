⍝ A comparison outranks ∧.
x ← 2
Y ← x > 0 ∧ x < 3   ⍝! > ∧
