⍝ A line, fitted from C
⍝ The whole training loop is one call of a library. See main.c and CMakeLists.txt.

precision f32
axis sample = 4, epoch = 200

X : [sample]    ⍝ where each point lies
Y : [sample]    ⍝ its height
input η ← 0.1   ⍝ the learning rate

W ← 0   ⍝ the slope
B ← 0   ⍝ the height at zero
for epoch {
  L ← mean (Y − (B + W×X))²
  (W B) ← (W B) − η × ∇(W B) L
}
output W, B
