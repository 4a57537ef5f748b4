⍝ X[a] works from a top-level loop, but not from another function's.
X : [time] ← 1 2 3
get x ← x + X[time]
f x ← { for time { x ← get x } ⋄ x } ⋄ Y ← f 0   ⍝! time
