⍝ Collecting takes one bare axis.
for a = 2 { for b = 2 { grid[a, b] ← 1 } }   ⍝! grid
