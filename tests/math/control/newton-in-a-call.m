⍝ A call that takes a ∇ is inlined, with its assertion and the axis that it counts.
solve a ← {
  x ← 1.0
  for k ≤ 50 { x ← x − (x² − a) ÷ ∇x x² ⋄ Path[k] ← x } until (|(x² − a)) < 1e¯12
  assert ≢[k] < 50, "no real root: <b>100%</b> & more"
  (x, Path)
}
a ← 2
(r Path) ← solve a
G ← ∇a (r + mean Path)
output r, Path, G
