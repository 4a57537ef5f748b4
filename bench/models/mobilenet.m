⍝ MobileNetV2
⍝ hub: timm/mobilenetv2_100.ra_in1k

precision f32
weights ← "model.safetensors"
Images : [batch, rgb, y0, x0]
axis ky = 3, kx = 3, stat = {weight, bias, running_mean, running_var}

N bn X ← N[stat=bias] + (X − N[stat=running_mean]) × N[stat=weight] ÷ √(N[stat=running_var] + 1e¯5)
relu6 X ← 6 ⌊ relu X
W same[y, x] X ← W[one=0] +.×[ky,kx] 0 ⧉[y → y + ky − 1, x → x + kx − 1] X
W halve[y, x, v, u] X ← W[one=0] +.×[ky,kx] 0 ⧉[y → 2v + ky − 1, x → 2u + kx − 1] X
W point[c] X ← W[oy=0, ox=0] +.×[c] X

W0 : [c0, rgb, ky, kx] ← load "{weights}" "conv_stem.weight"
N0 : [stat, c0, …] ← load "{weights}" "bn1.{stat}"
W1d : [c0, one, ky, kx] ← load "{weights}" "blocks.0.0.conv_dw.weight"
N1d : [stat, c0, …] ← load "{weights}" "blocks.0.0.bn1.{stat}"
W1p : [c1, c0, oy, ox] ← load "{weights}" "blocks.0.0.conv_pw.weight"
N1p : [stat, c1, …] ← load "{weights}" "blocks.0.0.bn2.{stat}"
X ← relu6 N0 bn (W0 +.×[rgb,ky,kx] 0 ⧉[y0 → 2y1 + ky − 1, x0 → 2x1 + kx − 1] Images)
X ← N1p bn W1p point[c0] relu6 N1d bn W1d same[y1,x1] X

W20e : [e1, c1, oy, ox] ← load "{weights}" "blocks.1.0.conv_pw.weight"
N20e : [stat, e1, …] ← load "{weights}" "blocks.1.0.bn1.{stat}"
W20d : [e1, one, ky, kx] ← load "{weights}" "blocks.1.0.conv_dw.weight"
N20d : [stat, e1, …] ← load "{weights}" "blocks.1.0.bn2.{stat}"
W20p : [c2, e1, oy, ox] ← load "{weights}" "blocks.1.0.conv_pwl.weight"
N20p : [stat, c2, …] ← load "{weights}" "blocks.1.0.bn3.{stat}"
H ← relu6 N20e bn W20e point[c1] X
H ← relu6 N20d bn W20d halve[y1,x1,y2,x2] H
X ← N20p bn W20p point[e1] H

W21e : [e2, c2, oy, ox] ← load "{weights}" "blocks.1.1.conv_pw.weight"
N21e : [stat, e2, …] ← load "{weights}" "blocks.1.1.bn1.{stat}"
W21d : [e2, one, ky, kx] ← load "{weights}" "blocks.1.1.conv_dw.weight"
N21d : [stat, e2, …] ← load "{weights}" "blocks.1.1.bn2.{stat}"
W21p : [c2, e2, oy, ox] ← load "{weights}" "blocks.1.1.conv_pwl.weight"
N21p : [stat, c2, …] ← load "{weights}" "blocks.1.1.bn3.{stat}"
H ← relu6 N21e bn W21e point[c2] X
H ← relu6 N21d bn W21d same[y2,x2] H
X ← X + N21p bn W21p point[e2] H

W30e : [e2, c2, oy, ox] ← load "{weights}" "blocks.2.0.conv_pw.weight"
N30e : [stat, e2, …] ← load "{weights}" "blocks.2.0.bn1.{stat}"
W30d : [e2, one, ky, kx] ← load "{weights}" "blocks.2.0.conv_dw.weight"
N30d : [stat, e2, …] ← load "{weights}" "blocks.2.0.bn2.{stat}"
W30p : [c3, e2, oy, ox] ← load "{weights}" "blocks.2.0.conv_pwl.weight"
N30p : [stat, c3, …] ← load "{weights}" "blocks.2.0.bn3.{stat}"
H ← relu6 N30e bn W30e point[c2] X
H ← relu6 N30d bn W30d halve[y2,x2,y3,x3] H
X ← N30p bn W30p point[e2] H

W31e : [e3, c3, oy, ox] ← load "{weights}" "blocks.2.1.conv_pw.weight"
N31e : [stat, e3, …] ← load "{weights}" "blocks.2.1.bn1.{stat}"
W31d : [e3, one, ky, kx] ← load "{weights}" "blocks.2.1.conv_dw.weight"
N31d : [stat, e3, …] ← load "{weights}" "blocks.2.1.bn2.{stat}"
W31p : [c3, e3, oy, ox] ← load "{weights}" "blocks.2.1.conv_pwl.weight"
N31p : [stat, c3, …] ← load "{weights}" "blocks.2.1.bn3.{stat}"
H ← relu6 N31e bn W31e point[c3] X
H ← relu6 N31d bn W31d same[y3,x3] H
X ← X + N31p bn W31p point[e3] H

W32e : [e3, c3, oy, ox] ← load "{weights}" "blocks.2.2.conv_pw.weight"
N32e : [stat, e3, …] ← load "{weights}" "blocks.2.2.bn1.{stat}"
W32d : [e3, one, ky, kx] ← load "{weights}" "blocks.2.2.conv_dw.weight"
N32d : [stat, e3, …] ← load "{weights}" "blocks.2.2.bn2.{stat}"
W32p : [c3, e3, oy, ox] ← load "{weights}" "blocks.2.2.conv_pwl.weight"
N32p : [stat, c3, …] ← load "{weights}" "blocks.2.2.bn3.{stat}"
H ← relu6 N32e bn W32e point[c3] X
H ← relu6 N32d bn W32d same[y3,x3] H
X ← X + N32p bn W32p point[e3] H

W40e : [e3, c3, oy, ox] ← load "{weights}" "blocks.3.0.conv_pw.weight"
N40e : [stat, e3, …] ← load "{weights}" "blocks.3.0.bn1.{stat}"
W40d : [e3, one, ky, kx] ← load "{weights}" "blocks.3.0.conv_dw.weight"
N40d : [stat, e3, …] ← load "{weights}" "blocks.3.0.bn2.{stat}"
W40p : [c4, e3, oy, ox] ← load "{weights}" "blocks.3.0.conv_pwl.weight"
N40p : [stat, c4, …] ← load "{weights}" "blocks.3.0.bn3.{stat}"
H ← relu6 N40e bn W40e point[c3] X
H ← relu6 N40d bn W40d halve[y3,x3,y4,x4] H
X ← N40p bn W40p point[e3] H

W41e : [e4, c4, oy, ox] ← load "{weights}" "blocks.3.1.conv_pw.weight"
N41e : [stat, e4, …] ← load "{weights}" "blocks.3.1.bn1.{stat}"
W41d : [e4, one, ky, kx] ← load "{weights}" "blocks.3.1.conv_dw.weight"
N41d : [stat, e4, …] ← load "{weights}" "blocks.3.1.bn2.{stat}"
W41p : [c4, e4, oy, ox] ← load "{weights}" "blocks.3.1.conv_pwl.weight"
N41p : [stat, c4, …] ← load "{weights}" "blocks.3.1.bn3.{stat}"
H ← relu6 N41e bn W41e point[c4] X
H ← relu6 N41d bn W41d same[y4,x4] H
X ← X + N41p bn W41p point[e4] H

W42e : [e4, c4, oy, ox] ← load "{weights}" "blocks.3.2.conv_pw.weight"
N42e : [stat, e4, …] ← load "{weights}" "blocks.3.2.bn1.{stat}"
W42d : [e4, one, ky, kx] ← load "{weights}" "blocks.3.2.conv_dw.weight"
N42d : [stat, e4, …] ← load "{weights}" "blocks.3.2.bn2.{stat}"
W42p : [c4, e4, oy, ox] ← load "{weights}" "blocks.3.2.conv_pwl.weight"
N42p : [stat, c4, …] ← load "{weights}" "blocks.3.2.bn3.{stat}"
H ← relu6 N42e bn W42e point[c4] X
H ← relu6 N42d bn W42d same[y4,x4] H
X ← X + N42p bn W42p point[e4] H

W43e : [e4, c4, oy, ox] ← load "{weights}" "blocks.3.3.conv_pw.weight"
N43e : [stat, e4, …] ← load "{weights}" "blocks.3.3.bn1.{stat}"
W43d : [e4, one, ky, kx] ← load "{weights}" "blocks.3.3.conv_dw.weight"
N43d : [stat, e4, …] ← load "{weights}" "blocks.3.3.bn2.{stat}"
W43p : [c4, e4, oy, ox] ← load "{weights}" "blocks.3.3.conv_pwl.weight"
N43p : [stat, c4, …] ← load "{weights}" "blocks.3.3.bn3.{stat}"
H ← relu6 N43e bn W43e point[c4] X
H ← relu6 N43d bn W43d same[y4,x4] H
X ← X + N43p bn W43p point[e4] H

W50e : [e4, c4, oy, ox] ← load "{weights}" "blocks.4.0.conv_pw.weight"
N50e : [stat, e4, …] ← load "{weights}" "blocks.4.0.bn1.{stat}"
W50d : [e4, one, ky, kx] ← load "{weights}" "blocks.4.0.conv_dw.weight"
N50d : [stat, e4, …] ← load "{weights}" "blocks.4.0.bn2.{stat}"
W50p : [c5, e4, oy, ox] ← load "{weights}" "blocks.4.0.conv_pwl.weight"
N50p : [stat, c5, …] ← load "{weights}" "blocks.4.0.bn3.{stat}"
H ← relu6 N50e bn W50e point[c4] X
H ← relu6 N50d bn W50d same[y4,x4] H
X ← N50p bn W50p point[e4] H

W51e : [e5, c5, oy, ox] ← load "{weights}" "blocks.4.1.conv_pw.weight"
N51e : [stat, e5, …] ← load "{weights}" "blocks.4.1.bn1.{stat}"
W51d : [e5, one, ky, kx] ← load "{weights}" "blocks.4.1.conv_dw.weight"
N51d : [stat, e5, …] ← load "{weights}" "blocks.4.1.bn2.{stat}"
W51p : [c5, e5, oy, ox] ← load "{weights}" "blocks.4.1.conv_pwl.weight"
N51p : [stat, c5, …] ← load "{weights}" "blocks.4.1.bn3.{stat}"
H ← relu6 N51e bn W51e point[c5] X
H ← relu6 N51d bn W51d same[y4,x4] H
X ← X + N51p bn W51p point[e5] H

W52e : [e5, c5, oy, ox] ← load "{weights}" "blocks.4.2.conv_pw.weight"
N52e : [stat, e5, …] ← load "{weights}" "blocks.4.2.bn1.{stat}"
W52d : [e5, one, ky, kx] ← load "{weights}" "blocks.4.2.conv_dw.weight"
N52d : [stat, e5, …] ← load "{weights}" "blocks.4.2.bn2.{stat}"
W52p : [c5, e5, oy, ox] ← load "{weights}" "blocks.4.2.conv_pwl.weight"
N52p : [stat, c5, …] ← load "{weights}" "blocks.4.2.bn3.{stat}"
H ← relu6 N52e bn W52e point[c5] X
H ← relu6 N52d bn W52d same[y4,x4] H
X ← X + N52p bn W52p point[e5] H

W60e : [e5, c5, oy, ox] ← load "{weights}" "blocks.5.0.conv_pw.weight"
N60e : [stat, e5, …] ← load "{weights}" "blocks.5.0.bn1.{stat}"
W60d : [e5, one, ky, kx] ← load "{weights}" "blocks.5.0.conv_dw.weight"
N60d : [stat, e5, …] ← load "{weights}" "blocks.5.0.bn2.{stat}"
W60p : [c6, e5, oy, ox] ← load "{weights}" "blocks.5.0.conv_pwl.weight"
N60p : [stat, c6, …] ← load "{weights}" "blocks.5.0.bn3.{stat}"
H ← relu6 N60e bn W60e point[c5] X
H ← relu6 N60d bn W60d halve[y4,x4,y5,x5] H
X ← N60p bn W60p point[e5] H

W61e : [e6, c6, oy, ox] ← load "{weights}" "blocks.5.1.conv_pw.weight"
N61e : [stat, e6, …] ← load "{weights}" "blocks.5.1.bn1.{stat}"
W61d : [e6, one, ky, kx] ← load "{weights}" "blocks.5.1.conv_dw.weight"
N61d : [stat, e6, …] ← load "{weights}" "blocks.5.1.bn2.{stat}"
W61p : [c6, e6, oy, ox] ← load "{weights}" "blocks.5.1.conv_pwl.weight"
N61p : [stat, c6, …] ← load "{weights}" "blocks.5.1.bn3.{stat}"
H ← relu6 N61e bn W61e point[c6] X
H ← relu6 N61d bn W61d same[y5,x5] H
X ← X + N61p bn W61p point[e6] H

W62e : [e6, c6, oy, ox] ← load "{weights}" "blocks.5.2.conv_pw.weight"
N62e : [stat, e6, …] ← load "{weights}" "blocks.5.2.bn1.{stat}"
W62d : [e6, one, ky, kx] ← load "{weights}" "blocks.5.2.conv_dw.weight"
N62d : [stat, e6, …] ← load "{weights}" "blocks.5.2.bn2.{stat}"
W62p : [c6, e6, oy, ox] ← load "{weights}" "blocks.5.2.conv_pwl.weight"
N62p : [stat, c6, …] ← load "{weights}" "blocks.5.2.bn3.{stat}"
H ← relu6 N62e bn W62e point[c6] X
H ← relu6 N62d bn W62d same[y5,x5] H
X ← X + N62p bn W62p point[e6] H

W70e : [e6, c6, oy, ox] ← load "{weights}" "blocks.6.0.conv_pw.weight"
N70e : [stat, e6, …] ← load "{weights}" "blocks.6.0.bn1.{stat}"
W70d : [e6, one, ky, kx] ← load "{weights}" "blocks.6.0.conv_dw.weight"
N70d : [stat, e6, …] ← load "{weights}" "blocks.6.0.bn2.{stat}"
W70p : [c7, e6, oy, ox] ← load "{weights}" "blocks.6.0.conv_pwl.weight"
N70p : [stat, c7, …] ← load "{weights}" "blocks.6.0.bn3.{stat}"
H ← relu6 N70e bn W70e point[c6] X
H ← relu6 N70d bn W70d same[y5,x5] H
X ← N70p bn W70p point[e6] H

Wh : [feature, c7, oy, ox] ← load "{weights}" "conv_head.weight"
Nh : [stat, feature, …] ← load "{weights}" "bn2.{stat}"
Wf : [class, feature] ← load "{weights}" "classifier.weight"
bf : [class, …] ← load "{weights}" "classifier.bias"
logits ← bf + (mean[y5,x5] relu6 Nh bn Wh point[c7] X) +.× Wf
output logits
