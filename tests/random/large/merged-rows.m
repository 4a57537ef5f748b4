⍝ Batch and place become one axis in the products, and in a loop's slots and tapes. They part for the running sum.
axis batch = 5, t = 7, D = 32, F = 1024, layer = 2
X : [batch, t, D]
U : [layer, F, D]
W : [layer, D, F]
H ← X
for layer {
  H ← H + (tanh (0.2 × H +.× U[layer])) +.× (0.03 × W[layer])
  H ← layernorm[D] (H + 0.1 × +\[t] H)
}
loss ← total sin H
(d_X d_U d_W) ← ∇(X U W) loss
output H, loss, d_X, d_U, d_W
