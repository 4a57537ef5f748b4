state s ← 0
state s ← 1   ⍝! s already
