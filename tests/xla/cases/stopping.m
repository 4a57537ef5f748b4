⍝ Two counted axes in one array, prints inside a loop that stops, and a choice that updates by an array.
x ← 1.0
V : [v=6] ← 0.0
for a ≤ 9 {
  x ← 2 × x
  A[a] ← x
  for inner ≤ 5 { Q[inner] ← x + inner } until inner = a
  Q
  if x > 3 { V[v = a + 2 × ⍳[two=2]] ← x }
} until x > 5
for b ≤ 4 { B[b] ← b } until b = 1
T ← A ∘.+ B
T
output T, V
