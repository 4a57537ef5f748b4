⍝ Each slice may loop as often as it counted.
sum x ← {
  for k ≤ 9 { x ← 2×x } until x > 9
  s ← 0
  for j = ≢[k] { s ← s + j }
  s
}
Y ← sum¨[i] (1 + 2×⍳[i=3])
⍝= Y [i=3] 6 1 0
