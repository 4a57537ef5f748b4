⍝ An output must have a value when the program ends.
output result   ⍝! result
Y ← 1
