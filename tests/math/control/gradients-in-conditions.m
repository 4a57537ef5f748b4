⍝ A last iteration, a window along a counted axis, a tuple that a block updates, and ∇ in conditions.
a ← 1.2
x ← 1.0
for k ≤ 20 {
  y ← x × a
  x ← sin (y + 0)
  P[k] ← y
} until k = 3
D ← ∇y (x + +/ P)
axis w = 2
R ← +/[w] 0 ⧉[k → p + w] P
E ← ∇a +/ R²
Θ ← (u: a, v: P)
input c ← 1
if c { Θ.u ← Θ.u² ⋄ Θ.v[k=0] ← 3 × a }
F ← ∇a total Θ
if (∇a x) > 0 { g ← 1 } else { g ← 2 }
assert (∇a x²) < 100
output D, E, F, g
