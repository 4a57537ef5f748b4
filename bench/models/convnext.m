⍝ ConvNeXt-Atto
⍝ hub: timm/convnext_atto.d2_in1k

precision f32
weights ← "model.safetensors"
Images : [batch, rgb, y0, x0]
axis ky = 7, kx = 7, part = {weight, bias}

N ln[c] X ← N[part=bias] + N[part=weight] × 1e¯6 layernorm[c] X
(W b) point[c] X ← b + W[oy=0, ox=0] +.×[c] X
B block[c, f, y, x] X ← {
  H ← B.bias + B.kernel[one=0] +.×[ky,kx] 0 ⧉[y → y + ky − 3, x → x + kx − 3] X
  X + B.gain × B.down point[f] gelu B.up point[c] B.norm ln[c] H
}

W1 : [c1, rgb, sy, sx] ← load "{weights}" "stem.0.weight"
b1 : [c1, …] ← load "{weights}" "stem.0.bias"
N1 : [part, c1, …] ← load "{weights}" "stem.1.{part}"
X ← N1 ln[c1] (b1 + W1 +.×[rgb,sy,sx] ⧉[y0 → 4y1 + sy, x0 → 4x1 + sx] Images)

Wk1 : [l1, c1, one, ky, kx] ← load "{weights}" "stages.0.blocks.{l1}.conv_dw.weight"
bk1 : [l1, c1, …] ← load "{weights}" "stages.0.blocks.{l1}.conv_dw.bias"
Nk1 : [l1, part, c1, …] ← load "{weights}" "stages.0.blocks.{l1}.norm.{part}"
Wu1 : [l1, f1, c1, oy, ox] ← load "{weights}" "stages.0.blocks.{l1}.mlp.fc1.weight"
bu1 : [l1, f1, …] ← load "{weights}" "stages.0.blocks.{l1}.mlp.fc1.bias"
Wd1 : [l1, c1, f1, oy, ox] ← load "{weights}" "stages.0.blocks.{l1}.mlp.fc2.weight"
bd1 : [l1, c1, …] ← load "{weights}" "stages.0.blocks.{l1}.mlp.fc2.bias"
g1 : [l1, c1, …] ← load "{weights}" "stages.0.blocks.{l1}.gamma"
B ← (kernel: Wk1, bias: bk1, norm: Nk1, up: (Wu1 bu1), down: (Wd1 bd1), gain: g1)
for l1 { X ← B[l1] block[c1,f1,y1,x1] X }

N2 : [part, c1, …] ← load "{weights}" "stages.1.downsample.0.{part}"
W2 : [c2, c1, py, px] ← load "{weights}" "stages.1.downsample.1.weight"
b2 : [c2, …] ← load "{weights}" "stages.1.downsample.1.bias"
X ← b2 + W2 +.×[c1,py,px] ⧉[y1 → 2y2 + py, x1 → 2x2 + px] N2 ln[c1] X
Wk2 : [l2, c2, one, ky, kx] ← load "{weights}" "stages.1.blocks.{l2}.conv_dw.weight"
bk2 : [l2, c2, …] ← load "{weights}" "stages.1.blocks.{l2}.conv_dw.bias"
Nk2 : [l2, part, c2, …] ← load "{weights}" "stages.1.blocks.{l2}.norm.{part}"
Wu2 : [l2, f2, c2, oy, ox] ← load "{weights}" "stages.1.blocks.{l2}.mlp.fc1.weight"
bu2 : [l2, f2, …] ← load "{weights}" "stages.1.blocks.{l2}.mlp.fc1.bias"
Wd2 : [l2, c2, f2, oy, ox] ← load "{weights}" "stages.1.blocks.{l2}.mlp.fc2.weight"
bd2 : [l2, c2, …] ← load "{weights}" "stages.1.blocks.{l2}.mlp.fc2.bias"
g2 : [l2, c2, …] ← load "{weights}" "stages.1.blocks.{l2}.gamma"
B ← (kernel: Wk2, bias: bk2, norm: Nk2, up: (Wu2 bu2), down: (Wd2 bd2), gain: g2)
for l2 { X ← B[l2] block[c2,f2,y2,x2] X }

N3 : [part, c2, …] ← load "{weights}" "stages.2.downsample.0.{part}"
W3 : [c3, c2, py, px] ← load "{weights}" "stages.2.downsample.1.weight"
b3 : [c3, …] ← load "{weights}" "stages.2.downsample.1.bias"
X ← b3 + W3 +.×[c2,py,px] ⧉[y2 → 2y3 + py, x2 → 2x3 + px] N3 ln[c2] X
Wk3 : [l3, c3, one, ky, kx] ← load "{weights}" "stages.2.blocks.{l3}.conv_dw.weight"
bk3 : [l3, c3, …] ← load "{weights}" "stages.2.blocks.{l3}.conv_dw.bias"
Nk3 : [l3, part, c3, …] ← load "{weights}" "stages.2.blocks.{l3}.norm.{part}"
Wu3 : [l3, f3, c3, oy, ox] ← load "{weights}" "stages.2.blocks.{l3}.mlp.fc1.weight"
bu3 : [l3, f3, …] ← load "{weights}" "stages.2.blocks.{l3}.mlp.fc1.bias"
Wd3 : [l3, c3, f3, oy, ox] ← load "{weights}" "stages.2.blocks.{l3}.mlp.fc2.weight"
bd3 : [l3, c3, …] ← load "{weights}" "stages.2.blocks.{l3}.mlp.fc2.bias"
g3 : [l3, c3, …] ← load "{weights}" "stages.2.blocks.{l3}.gamma"
B ← (kernel: Wk3, bias: bk3, norm: Nk3, up: (Wu3 bu3), down: (Wd3 bd3), gain: g3)
for l3 { X ← B[l3] block[c3,f3,y3,x3] X }

N4 : [part, c3, …] ← load "{weights}" "stages.3.downsample.0.{part}"
W4 : [c4, c3, py, px] ← load "{weights}" "stages.3.downsample.1.weight"
b4 : [c4, …] ← load "{weights}" "stages.3.downsample.1.bias"
X ← b4 + W4 +.×[c3,py,px] ⧉[y3 → 2y4 + py, x3 → 2x4 + px] N4 ln[c3] X
Wk4 : [l4, c4, one, ky, kx] ← load "{weights}" "stages.3.blocks.{l4}.conv_dw.weight"
bk4 : [l4, c4, …] ← load "{weights}" "stages.3.blocks.{l4}.conv_dw.bias"
Nk4 : [l4, part, c4, …] ← load "{weights}" "stages.3.blocks.{l4}.norm.{part}"
Wu4 : [l4, f4, c4, oy, ox] ← load "{weights}" "stages.3.blocks.{l4}.mlp.fc1.weight"
bu4 : [l4, f4, …] ← load "{weights}" "stages.3.blocks.{l4}.mlp.fc1.bias"
Wd4 : [l4, c4, f4, oy, ox] ← load "{weights}" "stages.3.blocks.{l4}.mlp.fc2.weight"
bd4 : [l4, c4, …] ← load "{weights}" "stages.3.blocks.{l4}.mlp.fc2.bias"
g4 : [l4, c4, …] ← load "{weights}" "stages.3.blocks.{l4}.gamma"
B ← (kernel: Wk4, bias: bk4, norm: Nk4, up: (Wu4 bu4), down: (Wd4 bd4), gain: g4)
for l4 { X ← B[l4] block[c4,f4,y4,x4] X }

Nh : [part, c4, …] ← load "{weights}" "head.norm.{part}"
Wf : [class, c4] ← load "{weights}" "head.fc.weight"
bf : [class, …] ← load "{weights}" "head.fc.bias"
logits ← bf + (Nh ln[c4] mean[y4,x4] X) +.× Wf
output logits
