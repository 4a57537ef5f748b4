⍝ The derivative has its own copy of the loop, which stays inside the block. P is ½ ½, and h is (P₀ + 1) P₁.
Z : [a] ← 1 1
S ← Z − ⌈/Z
P ← softmax S
h ← 0
if 0 < +/ (Z + uniform[a]) {
  for t = 2 { h ← (h+1) × P[a=t] }
}
G ← ∇S h
output h, G
⍝= h [] 0.75
⍝= G [a=2] -0.25 0.25
