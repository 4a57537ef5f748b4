⍝ Implicit differentiation of the fixed point y = x + y÷2. The rule iterates too, and takes a derivative itself.
x step y ← x + y÷2
fixed x ← {
  y ← 0
  for k ≤ 200 { old ← y ⋄ y ← x step y } until y = old
  y
}
δ back (x y) ← {
  u ← δ
  for k = 80 { u ← δ + ∇y (u × x step y) }
  ∇x (u × x step y)
}
x ← 3
Y ← (fixed, back) custom x
A ← ∇x Y²
B ← ∇x (Y*3)
C ← ∇x B
output Y, A, B, C
⍝= Y [] 6
⍝= A [] 24
⍝= B [] 216
⍝= C [] 144
