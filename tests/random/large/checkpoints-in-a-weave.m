⍝ Each slice stops by itself, and its checkpoints replay the loop without its assertion.
axis slice = 2, i = 2
X : [slice, i]
f x ← {
  v ← x
  for k ≤ 6 {
    assert (sin v) < 2
    v ← tanh (v + x)
  } until (sin (3 × total v)) > 0.4
  ∇x total v
}
Y ← f¨[slice] X
output Y
