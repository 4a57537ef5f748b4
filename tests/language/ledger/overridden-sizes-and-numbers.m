⍝ -D overrides an axis's size, and only the first plain assignment to a name.
axis n = 2
rate ← 1 ⋄ first ← rate
rate ← 5
n : [n] ← 7
output first, rate, n
⍝$ -D n=3 -D rate=¯0.5
⍝= first [] -0.5
⍝= rate [] 5
⍝= n [n=3] 7 7 7
