Y ← 0
for i = 2 {
  for k ≤ 5 { P[k] ← k } until k = 2
  Y ← Y + P   ⍝! Y k
}
