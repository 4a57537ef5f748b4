⍝ One step of training
⍝ The weights and the optimiser are state, so each call goes on from the last. See feed.py.

precision f32
axis batch ≤ 256, pixel = 784, unit = 128, class = 10

X : [batch, pixel]     ⍝ pictures, from 0 to 1
Labels : [batch] int   ⍝ the class of each
input η ← 0.001        ⍝ the learning rate; 0 only tests

W1 : [pixel, unit] ← normal[pixel, unit] × √ (2 ÷ ≢[pixel])
W2 : [unit, class] ← normal[unit, class] ÷ √ ≢[unit]
b1 : [unit, …] ← 0
b2 : [class, …] ← 0
state Θ ← (W1: W1, b1: b1, W2: W2, b2: b2)
state S ← adam_start Θ

Z ← Θ.b2 + (relu (Θ.b1 + X +.× Θ.W1)) +.× Θ.W2
L ← mean Labels crossentropy[class] Z
right ← +/ (Labels = argmax[class] Z)
if η > 0 {
  (Θ S) ← η adam (Θ, ∇Θ L, S)
}
output L, right
