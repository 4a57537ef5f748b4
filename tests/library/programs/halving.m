⍝ A size that a loop counts, inside one from the caller.
axis n ≤ 9
X : [n]
for k ≤ 12 {
  X ← X ÷ 2
  Path[k] ← X
} until (⌈/ X) < 1
assert ≢[k] < 12, "100%s too far"
Paths : [n, k] ← Path
output Paths
