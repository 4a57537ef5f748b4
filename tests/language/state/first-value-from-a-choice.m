input c ← 1
y ← 0
if c { y ← 1 }
state s ← y   ⍝! s input
