⍝ A name that only one block's loop collects has no value on the other path.
input c ← 1
if c { for i = 3 { H[i] ← i } }
Y ← H ⍝! H if
