input c ← 0
x ← if c   ⍝! if statement where
