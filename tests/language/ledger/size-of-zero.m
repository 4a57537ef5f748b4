⍝ A size is at least 1.
axis batch = 0   ⍝! batch
