⍝ A function needs something on its right.
Y ← 2 + relu   ⍝! relu
