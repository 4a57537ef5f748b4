⍝ A depthwise kernel whose taps are packed, in a loop and out of it, between layers with more weights than rows.
axis batch = 2, y = 6, x = 5, c = 19, e = 70, ky = 3, kx = 3, layer = 2
X : [batch, y, x, c]
U : [e, c]
K : [layer, e, ky, kx]
W : [c, e]
H ← X
for layer {
  E ← tanh (0.2 × H +.× U)
  H ← H + 0.05 × W +.× (K[layer] +.×[ky,kx] 0 ⧉[y → y + ky − 1, x → x + kx − 1] E)
}
Y ← K[layer=0] +.×[ky,kx] 0 ⧉[y → 2v + ky − 1, x → u + kx − 1] (H +.× U)
(d_X d_K) ← ∇(X K) total sin Y
output Y, d_X, d_K
