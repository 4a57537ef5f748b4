input X : [i] ← 1 1 0
assert X   ⍝! X hold
