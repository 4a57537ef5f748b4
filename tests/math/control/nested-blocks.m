⍝ A Jacobian through blocks and loops that stand in one another.
input c ← 0
A : [i] ← 1 2 3
s ← 0
for i {
  if A[i] > 1 {
    x ← 1.0
    for k ≤ 10 { x ← x × A[i] ⋄ if x > 5 { x ← x − 1 } } until x > 7
    s ← s + x
  }
  if c { s ← s × s } else { }
  if c { } else { s ← sin s }
}
G ← ∇A s
H ← ∂A G
output s, G, H
