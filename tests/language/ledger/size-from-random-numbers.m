⍝ Random numbers are not known at compile time.
axis batch = 1 + ⌊ uniform[]   ⍝! batch
