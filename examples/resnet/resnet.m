⍝ ResNet-18
⍝ He, Zhang, Ren and Sun's residual network, with weights named as timm and torchvision name them.

precision f32
weights ← "model.safetensors"

axis batch ≤ 32
Images : [batch, rgb, y0, x0]   ⍝ pictures of any one size, with each colour standardised

axis ky = 3, kx = 3, block = 2, norm = {bn1, bn2}, stat = {weight, bias, running_mean, running_var}

N bn X ← N[stat=bias] + (X − N[stat=running_mean]) × N[stat=weight] ÷ √(1e¯5 + N[stat=running_var])
W conv[o, c, y, x] X ← {
  axis o ≅ c
  ρ[o→c] (W +.×[c,ky,kx] 0 ⧉[y → y + ky − 1, x → x + kx − 1] X)
}

⍝ The two blocks of stage n, given its first convolution H and its first shortcut X.
n blocks[c, y, x] (H X) ← {
  N : [block, norm, stat, c, …] ← load "{weights}" "layer{n}.{block}.{norm}.{stat}"
  W1 : [o, c, ky, kx] ← load "{weights}" "layer{n}.1.conv1.weight"
  W2 : [block, o, c, ky, kx] ← load "{weights}" "layer{n}.{block}.conv2.weight"
  H ← relu N[block=0, norm=bn1] bn H
  X ← relu (X + N[block=0, norm=bn2] bn W2[block=0] conv[o,c,y,x] H)
  H ← relu N[block=1, norm=bn1] bn W1 conv[o,c,y,x] X
  relu (X + N[block=1, norm=bn2] bn W2[block=1] conv[o,c,y,x] H)
}

⍝ A stage that starts by halving the picture, from [c, y, x] to [d, v, u].
n stage[c, y, x, d, v, u] X ← {
  W : [d, c, ky, kx] ← load "{weights}" "layer{n}.0.conv1.weight"
  P : [d, c, py, px] ← load "{weights}" "layer{n}.0.downsample.0.weight"
  N : [stat, d, …] ← load "{weights}" "layer{n}.0.downsample.1.{stat}"
  H ← W +.×[c,ky,kx] 0 ⧉[y → 2v + ky − 1, x → 2u + kx − 1] X
  n blocks[d,v,u] (H, N bn (P[py=0, px=0] +.×[c] X[y = 2×⍳[v], x = 2×⍳[u]]))
}

W0 : [c1, rgb, sy, sx] ← load "{weights}" "conv1.weight"
N0 : [stat, c1, …] ← load "{weights}" "bn1.{stat}"
W1 : [o1, c1, ky, kx] ← load "{weights}" "layer1.0.conv1.weight"
X ← relu N0 bn (W0 +.×[rgb,sy,sx] 0 ⧉[y0 → 2ys + sy − 3, x0 → 2xs + sx − 3] Images)
X ← ⌈/[ky,kx] ¯∞ ⧉[ys → 2y1 + ky − 1, xs → 2x1 + kx − 1] X
X ← 1 blocks[c1,y1,x1] (W1 conv[o1,c1,y1,x1] X, X)
X ← 2 stage[c1,y1,x1,c2,y2,x2] X
X ← 3 stage[c2,y2,x2,c3,y3,x3] X
X ← 4 stage[c3,y3,x3,c4,y4,x4] X

Wf : [class, c4] ← load "{weights}" "fc.weight"
bf : [class, …] ← load "{weights}" "fc.bias"
logits : [batch, class] ← bf + (mean[y4,x4] X) +.× Wf
output logits
