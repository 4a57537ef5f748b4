⍝ A scatter's fill merges into a nest that repeats it, so it must not take over an array that this nest reads.
⍝ The answers are the reference interpreter's.
axis a1 = 7, a2 = 6, a3 = 2, a5 = 1, a12 = 1, a14 = 1, a15 = 1, a16 = 1, a18 = 4
axis a27 ≅ a2
axis a36 ≅ a27 + a5
x7 ← uniform[a5,a3,a2,a1]
x11 ← uniform[a3,a1,a2,a5]
x17 ← ⌊ (5× uniform[a14,a12,a15,a16])
x19 ← ⌊ (5× uniform[a12,a14,a15,a16])
x21 ← ⌊ (5× uniform[a2,a5,a1,a3])
x29 ← uniform[a2]
x34 ← uniform[a5,a2]
x37 ← uniform[a2,a5,a3]
x40 ← uniform[a36]
f8 v9 ← {
  v10 : [a3,a5,a1,a2] ← v9 + x11
  v20 ← stack[a18] (x19, x17, x17, x17)
  v22 ← 2 ⌊ (⌊/[a3 → a14 = (≢[a14] | x21)] tanh v10)
  v23 ← v20
  v24 : [] ← ((+/[a1,a2,a5,a14] sin v22) ÷ √≢[a1,a2,a5,a14]) ∘.+ ((+/[a15,a14,a12,a18,a16] sin sin v23) ÷ √≢[a15,a14,a12,a18,a16])
  v25 ← ∇v10 v24
  v26 ← v22
  v28 : [a3,a5,a27,a1] ← ρ[a2→a27] v9
  ((+/[a2] x29 ∘.× v25) ÷ √≢[a2]) ∘.+ ((+/[a14,a2] sin v26) ÷ √≢[a14,a2]) ∘.+ (v28)
}
f30 (g y) ← (g y) + g sin y
v31 ← f30 (f8, x7)
f32 v33 ← {
  v35 ← tanh (x29 ∘.+ (x34 +.×[a5] v33) ÷ √≢[a5])
  v38 : [a3,a2,a36] ← join[a36] (v35, x37)
  v39 ← v35
  ((+/[a36] x40 ∘.× v38) ÷ √≢[a36]) ∘.+ (v39)
}
v41 ← f32¨[a1] v31
for a1 { v42[a1] ← f32 v31[a1] }
a ← total v41 ⋄ b ← total v42
output a, b
⍝= a [] 1141.053257188827
⍝= b [] 1141.053257188827
