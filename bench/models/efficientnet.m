⍝ EfficientNet-B0
⍝ hub: timm/efficientnet_b0.ra_in1k

precision f32
weights ← "model.safetensors"
Images : [batch, rgb, y0, x0]
axis ky = 3, kx = 3, stat = {weight, bias, running_mean, running_var}

N bn X ← N[stat=bias] + (X − N[stat=running_mean]) × N[stat=weight] ÷ √(N[stat=running_var] + 1e¯5)
W same3[y, x] X ← W[one=0] +.×[ky,kx] 0 ⧉[y → y + ky − 1, x → x + kx − 1] X
W same5[y, x] X ← W[one=0] +.×[ly,lx] 0 ⧉[y → y + ly − 2, x → x + lx − 2] X
W halve3[y, x, v, u] X ← W[one=0] +.×[ky,kx] 0 ⧉[y → 2v + ky − 1, x → 2u + kx − 1] X
W halve5[y, x, v, u] X ← W[one=0] +.×[ly,lx] 0 ⧉[y → 2v + ly − 2, x → 2u + lx − 2] X
W point[c] X ← W[oy=0, ox=0] +.×[c] X
(W b V a) excite[c, s, y, x] X ← X ∘.× sigmoid (a + V point[s] silu (b + W point[c] mean[y,x] X))

W0 : [c0, rgb, ky, kx] ← load "{weights}" "conv_stem.weight"
N0 : [stat, c0, …] ← load "{weights}" "bn1.{stat}"
W1d : [c0, one, ky, kx] ← load "{weights}" "blocks.0.0.conv_dw.weight"
N1d : [stat, c0, …] ← load "{weights}" "blocks.0.0.bn1.{stat}"
W1p : [c1, c0, oy, ox] ← load "{weights}" "blocks.0.0.conv_pw.weight"
N1p : [stat, c1, …] ← load "{weights}" "blocks.0.0.bn2.{stat}"
R1 : [s0, c0, oy, ox] ← load "{weights}" "blocks.0.0.se.conv_reduce.weight"
r1 : [s0, …] ← load "{weights}" "blocks.0.0.se.conv_reduce.bias"
E1 : [c0, s0, oy, ox] ← load "{weights}" "blocks.0.0.se.conv_expand.weight"
a1 : [c0, …] ← load "{weights}" "blocks.0.0.se.conv_expand.bias"
X ← silu N0 bn (W0 +.×[rgb,ky,kx] 0 ⧉[y0 → 2y1 + ky − 1, x0 → 2x1 + kx − 1] Images)
X ← N1p bn W1p point[c0] (R1 r1 E1 a1) excite[c0,s0,y1,x1] silu N1d bn W1d same3[y1,x1] X

W20e : [e1, c1, oy, ox] ← load "{weights}" "blocks.1.0.conv_pw.weight"
N20e : [stat, e1, …] ← load "{weights}" "blocks.1.0.bn1.{stat}"
W20d : [e1, one, ky, kx] ← load "{weights}" "blocks.1.0.conv_dw.weight"
N20d : [stat, e1, …] ← load "{weights}" "blocks.1.0.bn2.{stat}"
W20p : [c2, e1, oy, ox] ← load "{weights}" "blocks.1.0.conv_pwl.weight"
N20p : [stat, c2, …] ← load "{weights}" "blocks.1.0.bn3.{stat}"
R20 : [s1, e1, oy, ox] ← load "{weights}" "blocks.1.0.se.conv_reduce.weight"
r20 : [s1, …] ← load "{weights}" "blocks.1.0.se.conv_reduce.bias"
E20 : [e1, s1, oy, ox] ← load "{weights}" "blocks.1.0.se.conv_expand.weight"
a20 : [e1, …] ← load "{weights}" "blocks.1.0.se.conv_expand.bias"
H ← silu N20e bn W20e point[c1] X
H ← silu N20d bn W20d halve3[y1,x1,y2,x2] H
X ← N20p bn W20p point[e1] (R20 r20 E20 a20) excite[e1,s1,y2,x2] H

W21e : [e2, c2, oy, ox] ← load "{weights}" "blocks.1.1.conv_pw.weight"
N21e : [stat, e2, …] ← load "{weights}" "blocks.1.1.bn1.{stat}"
W21d : [e2, one, ky, kx] ← load "{weights}" "blocks.1.1.conv_dw.weight"
N21d : [stat, e2, …] ← load "{weights}" "blocks.1.1.bn2.{stat}"
W21p : [c2, e2, oy, ox] ← load "{weights}" "blocks.1.1.conv_pwl.weight"
N21p : [stat, c2, …] ← load "{weights}" "blocks.1.1.bn3.{stat}"
R21 : [s2, e2, oy, ox] ← load "{weights}" "blocks.1.1.se.conv_reduce.weight"
r21 : [s2, …] ← load "{weights}" "blocks.1.1.se.conv_reduce.bias"
E21 : [e2, s2, oy, ox] ← load "{weights}" "blocks.1.1.se.conv_expand.weight"
a21 : [e2, …] ← load "{weights}" "blocks.1.1.se.conv_expand.bias"
H ← silu N21e bn W21e point[c2] X
H ← silu N21d bn W21d same3[y2,x2] H
X ← X + N21p bn W21p point[e2] (R21 r21 E21 a21) excite[e2,s2,y2,x2] H

W30e : [e2, c2, oy, ox] ← load "{weights}" "blocks.2.0.conv_pw.weight"
N30e : [stat, e2, …] ← load "{weights}" "blocks.2.0.bn1.{stat}"
W30d : [e2, one, ly, lx] ← load "{weights}" "blocks.2.0.conv_dw.weight"
N30d : [stat, e2, …] ← load "{weights}" "blocks.2.0.bn2.{stat}"
W30p : [c3, e2, oy, ox] ← load "{weights}" "blocks.2.0.conv_pwl.weight"
N30p : [stat, c3, …] ← load "{weights}" "blocks.2.0.bn3.{stat}"
R30 : [s2, e2, oy, ox] ← load "{weights}" "blocks.2.0.se.conv_reduce.weight"
r30 : [s2, …] ← load "{weights}" "blocks.2.0.se.conv_reduce.bias"
E30 : [e2, s2, oy, ox] ← load "{weights}" "blocks.2.0.se.conv_expand.weight"
a30 : [e2, …] ← load "{weights}" "blocks.2.0.se.conv_expand.bias"
H ← silu N30e bn W30e point[c2] X
H ← silu N30d bn W30d halve5[y2,x2,y3,x3] H
X ← N30p bn W30p point[e2] (R30 r30 E30 a30) excite[e2,s2,y3,x3] H

W31e : [e3, c3, oy, ox] ← load "{weights}" "blocks.2.1.conv_pw.weight"
N31e : [stat, e3, …] ← load "{weights}" "blocks.2.1.bn1.{stat}"
W31d : [e3, one, ly, lx] ← load "{weights}" "blocks.2.1.conv_dw.weight"
N31d : [stat, e3, …] ← load "{weights}" "blocks.2.1.bn2.{stat}"
W31p : [c3, e3, oy, ox] ← load "{weights}" "blocks.2.1.conv_pwl.weight"
N31p : [stat, c3, …] ← load "{weights}" "blocks.2.1.bn3.{stat}"
R31 : [s3, e3, oy, ox] ← load "{weights}" "blocks.2.1.se.conv_reduce.weight"
r31 : [s3, …] ← load "{weights}" "blocks.2.1.se.conv_reduce.bias"
E31 : [e3, s3, oy, ox] ← load "{weights}" "blocks.2.1.se.conv_expand.weight"
a31 : [e3, …] ← load "{weights}" "blocks.2.1.se.conv_expand.bias"
H ← silu N31e bn W31e point[c3] X
H ← silu N31d bn W31d same5[y3,x3] H
X ← X + N31p bn W31p point[e3] (R31 r31 E31 a31) excite[e3,s3,y3,x3] H

W40e : [e3, c3, oy, ox] ← load "{weights}" "blocks.3.0.conv_pw.weight"
N40e : [stat, e3, …] ← load "{weights}" "blocks.3.0.bn1.{stat}"
W40d : [e3, one, ky, kx] ← load "{weights}" "blocks.3.0.conv_dw.weight"
N40d : [stat, e3, …] ← load "{weights}" "blocks.3.0.bn2.{stat}"
W40p : [c4, e3, oy, ox] ← load "{weights}" "blocks.3.0.conv_pwl.weight"
N40p : [stat, c4, …] ← load "{weights}" "blocks.3.0.bn3.{stat}"
R40 : [s3, e3, oy, ox] ← load "{weights}" "blocks.3.0.se.conv_reduce.weight"
r40 : [s3, …] ← load "{weights}" "blocks.3.0.se.conv_reduce.bias"
E40 : [e3, s3, oy, ox] ← load "{weights}" "blocks.3.0.se.conv_expand.weight"
a40 : [e3, …] ← load "{weights}" "blocks.3.0.se.conv_expand.bias"
H ← silu N40e bn W40e point[c3] X
H ← silu N40d bn W40d halve3[y3,x3,y4,x4] H
X ← N40p bn W40p point[e3] (R40 r40 E40 a40) excite[e3,s3,y4,x4] H

W41e : [e4, c4, oy, ox] ← load "{weights}" "blocks.3.1.conv_pw.weight"
N41e : [stat, e4, …] ← load "{weights}" "blocks.3.1.bn1.{stat}"
W41d : [e4, one, ky, kx] ← load "{weights}" "blocks.3.1.conv_dw.weight"
N41d : [stat, e4, …] ← load "{weights}" "blocks.3.1.bn2.{stat}"
W41p : [c4, e4, oy, ox] ← load "{weights}" "blocks.3.1.conv_pwl.weight"
N41p : [stat, c4, …] ← load "{weights}" "blocks.3.1.bn3.{stat}"
R41 : [s4, e4, oy, ox] ← load "{weights}" "blocks.3.1.se.conv_reduce.weight"
r41 : [s4, …] ← load "{weights}" "blocks.3.1.se.conv_reduce.bias"
E41 : [e4, s4, oy, ox] ← load "{weights}" "blocks.3.1.se.conv_expand.weight"
a41 : [e4, …] ← load "{weights}" "blocks.3.1.se.conv_expand.bias"
H ← silu N41e bn W41e point[c4] X
H ← silu N41d bn W41d same3[y4,x4] H
X ← X + N41p bn W41p point[e4] (R41 r41 E41 a41) excite[e4,s4,y4,x4] H

W42e : [e4, c4, oy, ox] ← load "{weights}" "blocks.3.2.conv_pw.weight"
N42e : [stat, e4, …] ← load "{weights}" "blocks.3.2.bn1.{stat}"
W42d : [e4, one, ky, kx] ← load "{weights}" "blocks.3.2.conv_dw.weight"
N42d : [stat, e4, …] ← load "{weights}" "blocks.3.2.bn2.{stat}"
W42p : [c4, e4, oy, ox] ← load "{weights}" "blocks.3.2.conv_pwl.weight"
N42p : [stat, c4, …] ← load "{weights}" "blocks.3.2.bn3.{stat}"
R42 : [s4, e4, oy, ox] ← load "{weights}" "blocks.3.2.se.conv_reduce.weight"
r42 : [s4, …] ← load "{weights}" "blocks.3.2.se.conv_reduce.bias"
E42 : [e4, s4, oy, ox] ← load "{weights}" "blocks.3.2.se.conv_expand.weight"
a42 : [e4, …] ← load "{weights}" "blocks.3.2.se.conv_expand.bias"
H ← silu N42e bn W42e point[c4] X
H ← silu N42d bn W42d same3[y4,x4] H
X ← X + N42p bn W42p point[e4] (R42 r42 E42 a42) excite[e4,s4,y4,x4] H

W50e : [e4, c4, oy, ox] ← load "{weights}" "blocks.4.0.conv_pw.weight"
N50e : [stat, e4, …] ← load "{weights}" "blocks.4.0.bn1.{stat}"
W50d : [e4, one, ly, lx] ← load "{weights}" "blocks.4.0.conv_dw.weight"
N50d : [stat, e4, …] ← load "{weights}" "blocks.4.0.bn2.{stat}"
W50p : [c5, e4, oy, ox] ← load "{weights}" "blocks.4.0.conv_pwl.weight"
N50p : [stat, c5, …] ← load "{weights}" "blocks.4.0.bn3.{stat}"
R50 : [s4, e4, oy, ox] ← load "{weights}" "blocks.4.0.se.conv_reduce.weight"
r50 : [s4, …] ← load "{weights}" "blocks.4.0.se.conv_reduce.bias"
E50 : [e4, s4, oy, ox] ← load "{weights}" "blocks.4.0.se.conv_expand.weight"
a50 : [e4, …] ← load "{weights}" "blocks.4.0.se.conv_expand.bias"
H ← silu N50e bn W50e point[c4] X
H ← silu N50d bn W50d same5[y4,x4] H
X ← N50p bn W50p point[e4] (R50 r50 E50 a50) excite[e4,s4,y4,x4] H

W51e : [e5, c5, oy, ox] ← load "{weights}" "blocks.4.1.conv_pw.weight"
N51e : [stat, e5, …] ← load "{weights}" "blocks.4.1.bn1.{stat}"
W51d : [e5, one, ly, lx] ← load "{weights}" "blocks.4.1.conv_dw.weight"
N51d : [stat, e5, …] ← load "{weights}" "blocks.4.1.bn2.{stat}"
W51p : [c5, e5, oy, ox] ← load "{weights}" "blocks.4.1.conv_pwl.weight"
N51p : [stat, c5, …] ← load "{weights}" "blocks.4.1.bn3.{stat}"
R51 : [s5, e5, oy, ox] ← load "{weights}" "blocks.4.1.se.conv_reduce.weight"
r51 : [s5, …] ← load "{weights}" "blocks.4.1.se.conv_reduce.bias"
E51 : [e5, s5, oy, ox] ← load "{weights}" "blocks.4.1.se.conv_expand.weight"
a51 : [e5, …] ← load "{weights}" "blocks.4.1.se.conv_expand.bias"
H ← silu N51e bn W51e point[c5] X
H ← silu N51d bn W51d same5[y4,x4] H
X ← X + N51p bn W51p point[e5] (R51 r51 E51 a51) excite[e5,s5,y4,x4] H

W52e : [e5, c5, oy, ox] ← load "{weights}" "blocks.4.2.conv_pw.weight"
N52e : [stat, e5, …] ← load "{weights}" "blocks.4.2.bn1.{stat}"
W52d : [e5, one, ly, lx] ← load "{weights}" "blocks.4.2.conv_dw.weight"
N52d : [stat, e5, …] ← load "{weights}" "blocks.4.2.bn2.{stat}"
W52p : [c5, e5, oy, ox] ← load "{weights}" "blocks.4.2.conv_pwl.weight"
N52p : [stat, c5, …] ← load "{weights}" "blocks.4.2.bn3.{stat}"
R52 : [s5, e5, oy, ox] ← load "{weights}" "blocks.4.2.se.conv_reduce.weight"
r52 : [s5, …] ← load "{weights}" "blocks.4.2.se.conv_reduce.bias"
E52 : [e5, s5, oy, ox] ← load "{weights}" "blocks.4.2.se.conv_expand.weight"
a52 : [e5, …] ← load "{weights}" "blocks.4.2.se.conv_expand.bias"
H ← silu N52e bn W52e point[c5] X
H ← silu N52d bn W52d same5[y4,x4] H
X ← X + N52p bn W52p point[e5] (R52 r52 E52 a52) excite[e5,s5,y4,x4] H

W60e : [e5, c5, oy, ox] ← load "{weights}" "blocks.5.0.conv_pw.weight"
N60e : [stat, e5, …] ← load "{weights}" "blocks.5.0.bn1.{stat}"
W60d : [e5, one, ly, lx] ← load "{weights}" "blocks.5.0.conv_dw.weight"
N60d : [stat, e5, …] ← load "{weights}" "blocks.5.0.bn2.{stat}"
W60p : [c6, e5, oy, ox] ← load "{weights}" "blocks.5.0.conv_pwl.weight"
N60p : [stat, c6, …] ← load "{weights}" "blocks.5.0.bn3.{stat}"
R60 : [s5, e5, oy, ox] ← load "{weights}" "blocks.5.0.se.conv_reduce.weight"
r60 : [s5, …] ← load "{weights}" "blocks.5.0.se.conv_reduce.bias"
E60 : [e5, s5, oy, ox] ← load "{weights}" "blocks.5.0.se.conv_expand.weight"
a60 : [e5, …] ← load "{weights}" "blocks.5.0.se.conv_expand.bias"
H ← silu N60e bn W60e point[c5] X
H ← silu N60d bn W60d halve5[y4,x4,y5,x5] H
X ← N60p bn W60p point[e5] (R60 r60 E60 a60) excite[e5,s5,y5,x5] H

W61e : [e6, c6, oy, ox] ← load "{weights}" "blocks.5.1.conv_pw.weight"
N61e : [stat, e6, …] ← load "{weights}" "blocks.5.1.bn1.{stat}"
W61d : [e6, one, ly, lx] ← load "{weights}" "blocks.5.1.conv_dw.weight"
N61d : [stat, e6, …] ← load "{weights}" "blocks.5.1.bn2.{stat}"
W61p : [c6, e6, oy, ox] ← load "{weights}" "blocks.5.1.conv_pwl.weight"
N61p : [stat, c6, …] ← load "{weights}" "blocks.5.1.bn3.{stat}"
R61 : [s6, e6, oy, ox] ← load "{weights}" "blocks.5.1.se.conv_reduce.weight"
r61 : [s6, …] ← load "{weights}" "blocks.5.1.se.conv_reduce.bias"
E61 : [e6, s6, oy, ox] ← load "{weights}" "blocks.5.1.se.conv_expand.weight"
a61 : [e6, …] ← load "{weights}" "blocks.5.1.se.conv_expand.bias"
H ← silu N61e bn W61e point[c6] X
H ← silu N61d bn W61d same5[y5,x5] H
X ← X + N61p bn W61p point[e6] (R61 r61 E61 a61) excite[e6,s6,y5,x5] H

W62e : [e6, c6, oy, ox] ← load "{weights}" "blocks.5.2.conv_pw.weight"
N62e : [stat, e6, …] ← load "{weights}" "blocks.5.2.bn1.{stat}"
W62d : [e6, one, ly, lx] ← load "{weights}" "blocks.5.2.conv_dw.weight"
N62d : [stat, e6, …] ← load "{weights}" "blocks.5.2.bn2.{stat}"
W62p : [c6, e6, oy, ox] ← load "{weights}" "blocks.5.2.conv_pwl.weight"
N62p : [stat, c6, …] ← load "{weights}" "blocks.5.2.bn3.{stat}"
R62 : [s6, e6, oy, ox] ← load "{weights}" "blocks.5.2.se.conv_reduce.weight"
r62 : [s6, …] ← load "{weights}" "blocks.5.2.se.conv_reduce.bias"
E62 : [e6, s6, oy, ox] ← load "{weights}" "blocks.5.2.se.conv_expand.weight"
a62 : [e6, …] ← load "{weights}" "blocks.5.2.se.conv_expand.bias"
H ← silu N62e bn W62e point[c6] X
H ← silu N62d bn W62d same5[y5,x5] H
X ← X + N62p bn W62p point[e6] (R62 r62 E62 a62) excite[e6,s6,y5,x5] H

W63e : [e6, c6, oy, ox] ← load "{weights}" "blocks.5.3.conv_pw.weight"
N63e : [stat, e6, …] ← load "{weights}" "blocks.5.3.bn1.{stat}"
W63d : [e6, one, ly, lx] ← load "{weights}" "blocks.5.3.conv_dw.weight"
N63d : [stat, e6, …] ← load "{weights}" "blocks.5.3.bn2.{stat}"
W63p : [c6, e6, oy, ox] ← load "{weights}" "blocks.5.3.conv_pwl.weight"
N63p : [stat, c6, …] ← load "{weights}" "blocks.5.3.bn3.{stat}"
R63 : [s6, e6, oy, ox] ← load "{weights}" "blocks.5.3.se.conv_reduce.weight"
r63 : [s6, …] ← load "{weights}" "blocks.5.3.se.conv_reduce.bias"
E63 : [e6, s6, oy, ox] ← load "{weights}" "blocks.5.3.se.conv_expand.weight"
a63 : [e6, …] ← load "{weights}" "blocks.5.3.se.conv_expand.bias"
H ← silu N63e bn W63e point[c6] X
H ← silu N63d bn W63d same5[y5,x5] H
X ← X + N63p bn W63p point[e6] (R63 r63 E63 a63) excite[e6,s6,y5,x5] H

W70e : [e6, c6, oy, ox] ← load "{weights}" "blocks.6.0.conv_pw.weight"
N70e : [stat, e6, …] ← load "{weights}" "blocks.6.0.bn1.{stat}"
W70d : [e6, one, ky, kx] ← load "{weights}" "blocks.6.0.conv_dw.weight"
N70d : [stat, e6, …] ← load "{weights}" "blocks.6.0.bn2.{stat}"
W70p : [c7, e6, oy, ox] ← load "{weights}" "blocks.6.0.conv_pwl.weight"
N70p : [stat, c7, …] ← load "{weights}" "blocks.6.0.bn3.{stat}"
R70 : [s6, e6, oy, ox] ← load "{weights}" "blocks.6.0.se.conv_reduce.weight"
r70 : [s6, …] ← load "{weights}" "blocks.6.0.se.conv_reduce.bias"
E70 : [e6, s6, oy, ox] ← load "{weights}" "blocks.6.0.se.conv_expand.weight"
a70 : [e6, …] ← load "{weights}" "blocks.6.0.se.conv_expand.bias"
H ← silu N70e bn W70e point[c6] X
H ← silu N70d bn W70d same3[y5,x5] H
X ← N70p bn W70p point[e6] (R70 r70 E70 a70) excite[e6,s6,y5,x5] H

Wh : [feature, c7, oy, ox] ← load "{weights}" "conv_head.weight"
Nh : [stat, feature, …] ← load "{weights}" "bn2.{stat}"
Wf : [class, feature] ← load "{weights}" "classifier.weight"
bf : [class, …] ← load "{weights}" "classifier.bias"
logits ← bf + (mean[y5,x5] silu Nh bn Wh point[c7] X) +.× Wf
output logits
