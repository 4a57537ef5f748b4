⍝ ResNet-50
⍝ hub: timm/resnet50.a1_in1k

precision f32
weights ← "model.safetensors"
Images : [batch, rgb, y0, x0]
axis ky = 3, kx = 3, stat = {weight, bias, running_mean, running_var}

N bn X ← N[stat=bias] + (X − N[stat=running_mean]) × N[stat=weight] ÷ √(N[stat=running_var] + 1e¯5)
W same[c, y, x] X ← ρ[c′→c] (W +.×[c,ky,kx] 0 ⧉[y → y + ky − 1, x → x + kx − 1] X)
W halve[c, y, x, v, u] X ← ρ[c′→c] (W +.×[c,ky,kx] 0 ⧉[y → 2v + ky − 1, x → 2u + kx − 1] X)
W point[c] X ← W[oy=0, ox=0] +.×[c] X

W0 : [c0, rgb, sy, sx] ← load "{weights}" "conv1.weight"
N0 : [stat, c0, …] ← load "{weights}" "bn1.{stat}"
X ← relu N0 bn (W0 +.×[rgb,sy,sx] 0 ⧉[y0 → 2ys + sy − 3, x0 → 2xs + sx − 3] Images)
X ← ⌈/[ky,kx] ¯∞ ⧉[ys → 2y1 + ky − 1, xs → 2x1 + kx − 1] X

W10a : [m1, c0, oy, ox] ← load "{weights}" "layer1.0.conv1.weight"
N10a : [stat, m1, …] ← load "{weights}" "layer1.0.bn1.{stat}"
W10b : [m1′, m1, ky, kx] ← load "{weights}" "layer1.0.conv2.weight"
N10b : [stat, m1, …] ← load "{weights}" "layer1.0.bn2.{stat}"
W10c : [c1, m1, oy, ox] ← load "{weights}" "layer1.0.conv3.weight"
N10c : [stat, c1, …] ← load "{weights}" "layer1.0.bn3.{stat}"
W10s : [c1, c0, oy, ox] ← load "{weights}" "layer1.0.downsample.0.weight"
N10s : [stat, c1, …] ← load "{weights}" "layer1.0.downsample.1.{stat}"
H ← relu N10a bn W10a point[c0] X
H ← relu N10b bn W10b same[m1,y1,x1] H
X ← relu ((N10c bn W10c point[m1] H) + N10s bn W10s point[c0] X)

W11a : [m1, c1, oy, ox] ← load "{weights}" "layer1.1.conv1.weight"
N11a : [stat, m1, …] ← load "{weights}" "layer1.1.bn1.{stat}"
W11b : [m1′, m1, ky, kx] ← load "{weights}" "layer1.1.conv2.weight"
N11b : [stat, m1, …] ← load "{weights}" "layer1.1.bn2.{stat}"
W11c : [c1, m1, oy, ox] ← load "{weights}" "layer1.1.conv3.weight"
N11c : [stat, c1, …] ← load "{weights}" "layer1.1.bn3.{stat}"
H ← relu N11a bn W11a point[c1] X
H ← relu N11b bn W11b same[m1,y1,x1] H
X ← relu ((N11c bn W11c point[m1] H) + X)

W12a : [m1, c1, oy, ox] ← load "{weights}" "layer1.2.conv1.weight"
N12a : [stat, m1, …] ← load "{weights}" "layer1.2.bn1.{stat}"
W12b : [m1′, m1, ky, kx] ← load "{weights}" "layer1.2.conv2.weight"
N12b : [stat, m1, …] ← load "{weights}" "layer1.2.bn2.{stat}"
W12c : [c1, m1, oy, ox] ← load "{weights}" "layer1.2.conv3.weight"
N12c : [stat, c1, …] ← load "{weights}" "layer1.2.bn3.{stat}"
H ← relu N12a bn W12a point[c1] X
H ← relu N12b bn W12b same[m1,y1,x1] H
X ← relu ((N12c bn W12c point[m1] H) + X)

W20a : [m2, c1, oy, ox] ← load "{weights}" "layer2.0.conv1.weight"
N20a : [stat, m2, …] ← load "{weights}" "layer2.0.bn1.{stat}"
W20b : [m2′, m2, ky, kx] ← load "{weights}" "layer2.0.conv2.weight"
N20b : [stat, m2, …] ← load "{weights}" "layer2.0.bn2.{stat}"
W20c : [c2, m2, oy, ox] ← load "{weights}" "layer2.0.conv3.weight"
N20c : [stat, c2, …] ← load "{weights}" "layer2.0.bn3.{stat}"
W20s : [c2, c1, oy, ox] ← load "{weights}" "layer2.0.downsample.0.weight"
N20s : [stat, c2, …] ← load "{weights}" "layer2.0.downsample.1.{stat}"
H ← relu N20a bn W20a point[c1] X
H ← relu N20b bn W20b halve[m2,y1,x1,y2,x2] H
X ← relu ((N20c bn W20c point[m2] H) + N20s bn W20s point[c1] X[y1 = 2×⍳[y2], x1 = 2×⍳[x2]])

W21a : [m2, c2, oy, ox] ← load "{weights}" "layer2.1.conv1.weight"
N21a : [stat, m2, …] ← load "{weights}" "layer2.1.bn1.{stat}"
W21b : [m2′, m2, ky, kx] ← load "{weights}" "layer2.1.conv2.weight"
N21b : [stat, m2, …] ← load "{weights}" "layer2.1.bn2.{stat}"
W21c : [c2, m2, oy, ox] ← load "{weights}" "layer2.1.conv3.weight"
N21c : [stat, c2, …] ← load "{weights}" "layer2.1.bn3.{stat}"
H ← relu N21a bn W21a point[c2] X
H ← relu N21b bn W21b same[m2,y2,x2] H
X ← relu ((N21c bn W21c point[m2] H) + X)

W22a : [m2, c2, oy, ox] ← load "{weights}" "layer2.2.conv1.weight"
N22a : [stat, m2, …] ← load "{weights}" "layer2.2.bn1.{stat}"
W22b : [m2′, m2, ky, kx] ← load "{weights}" "layer2.2.conv2.weight"
N22b : [stat, m2, …] ← load "{weights}" "layer2.2.bn2.{stat}"
W22c : [c2, m2, oy, ox] ← load "{weights}" "layer2.2.conv3.weight"
N22c : [stat, c2, …] ← load "{weights}" "layer2.2.bn3.{stat}"
H ← relu N22a bn W22a point[c2] X
H ← relu N22b bn W22b same[m2,y2,x2] H
X ← relu ((N22c bn W22c point[m2] H) + X)

W23a : [m2, c2, oy, ox] ← load "{weights}" "layer2.3.conv1.weight"
N23a : [stat, m2, …] ← load "{weights}" "layer2.3.bn1.{stat}"
W23b : [m2′, m2, ky, kx] ← load "{weights}" "layer2.3.conv2.weight"
N23b : [stat, m2, …] ← load "{weights}" "layer2.3.bn2.{stat}"
W23c : [c2, m2, oy, ox] ← load "{weights}" "layer2.3.conv3.weight"
N23c : [stat, c2, …] ← load "{weights}" "layer2.3.bn3.{stat}"
H ← relu N23a bn W23a point[c2] X
H ← relu N23b bn W23b same[m2,y2,x2] H
X ← relu ((N23c bn W23c point[m2] H) + X)

W30a : [m3, c2, oy, ox] ← load "{weights}" "layer3.0.conv1.weight"
N30a : [stat, m3, …] ← load "{weights}" "layer3.0.bn1.{stat}"
W30b : [m3′, m3, ky, kx] ← load "{weights}" "layer3.0.conv2.weight"
N30b : [stat, m3, …] ← load "{weights}" "layer3.0.bn2.{stat}"
W30c : [c3, m3, oy, ox] ← load "{weights}" "layer3.0.conv3.weight"
N30c : [stat, c3, …] ← load "{weights}" "layer3.0.bn3.{stat}"
W30s : [c3, c2, oy, ox] ← load "{weights}" "layer3.0.downsample.0.weight"
N30s : [stat, c3, …] ← load "{weights}" "layer3.0.downsample.1.{stat}"
H ← relu N30a bn W30a point[c2] X
H ← relu N30b bn W30b halve[m3,y2,x2,y3,x3] H
X ← relu ((N30c bn W30c point[m3] H) + N30s bn W30s point[c2] X[y2 = 2×⍳[y3], x2 = 2×⍳[x3]])

W31a : [m3, c3, oy, ox] ← load "{weights}" "layer3.1.conv1.weight"
N31a : [stat, m3, …] ← load "{weights}" "layer3.1.bn1.{stat}"
W31b : [m3′, m3, ky, kx] ← load "{weights}" "layer3.1.conv2.weight"
N31b : [stat, m3, …] ← load "{weights}" "layer3.1.bn2.{stat}"
W31c : [c3, m3, oy, ox] ← load "{weights}" "layer3.1.conv3.weight"
N31c : [stat, c3, …] ← load "{weights}" "layer3.1.bn3.{stat}"
H ← relu N31a bn W31a point[c3] X
H ← relu N31b bn W31b same[m3,y3,x3] H
X ← relu ((N31c bn W31c point[m3] H) + X)

W32a : [m3, c3, oy, ox] ← load "{weights}" "layer3.2.conv1.weight"
N32a : [stat, m3, …] ← load "{weights}" "layer3.2.bn1.{stat}"
W32b : [m3′, m3, ky, kx] ← load "{weights}" "layer3.2.conv2.weight"
N32b : [stat, m3, …] ← load "{weights}" "layer3.2.bn2.{stat}"
W32c : [c3, m3, oy, ox] ← load "{weights}" "layer3.2.conv3.weight"
N32c : [stat, c3, …] ← load "{weights}" "layer3.2.bn3.{stat}"
H ← relu N32a bn W32a point[c3] X
H ← relu N32b bn W32b same[m3,y3,x3] H
X ← relu ((N32c bn W32c point[m3] H) + X)

W33a : [m3, c3, oy, ox] ← load "{weights}" "layer3.3.conv1.weight"
N33a : [stat, m3, …] ← load "{weights}" "layer3.3.bn1.{stat}"
W33b : [m3′, m3, ky, kx] ← load "{weights}" "layer3.3.conv2.weight"
N33b : [stat, m3, …] ← load "{weights}" "layer3.3.bn2.{stat}"
W33c : [c3, m3, oy, ox] ← load "{weights}" "layer3.3.conv3.weight"
N33c : [stat, c3, …] ← load "{weights}" "layer3.3.bn3.{stat}"
H ← relu N33a bn W33a point[c3] X
H ← relu N33b bn W33b same[m3,y3,x3] H
X ← relu ((N33c bn W33c point[m3] H) + X)

W34a : [m3, c3, oy, ox] ← load "{weights}" "layer3.4.conv1.weight"
N34a : [stat, m3, …] ← load "{weights}" "layer3.4.bn1.{stat}"
W34b : [m3′, m3, ky, kx] ← load "{weights}" "layer3.4.conv2.weight"
N34b : [stat, m3, …] ← load "{weights}" "layer3.4.bn2.{stat}"
W34c : [c3, m3, oy, ox] ← load "{weights}" "layer3.4.conv3.weight"
N34c : [stat, c3, …] ← load "{weights}" "layer3.4.bn3.{stat}"
H ← relu N34a bn W34a point[c3] X
H ← relu N34b bn W34b same[m3,y3,x3] H
X ← relu ((N34c bn W34c point[m3] H) + X)

W35a : [m3, c3, oy, ox] ← load "{weights}" "layer3.5.conv1.weight"
N35a : [stat, m3, …] ← load "{weights}" "layer3.5.bn1.{stat}"
W35b : [m3′, m3, ky, kx] ← load "{weights}" "layer3.5.conv2.weight"
N35b : [stat, m3, …] ← load "{weights}" "layer3.5.bn2.{stat}"
W35c : [c3, m3, oy, ox] ← load "{weights}" "layer3.5.conv3.weight"
N35c : [stat, c3, …] ← load "{weights}" "layer3.5.bn3.{stat}"
H ← relu N35a bn W35a point[c3] X
H ← relu N35b bn W35b same[m3,y3,x3] H
X ← relu ((N35c bn W35c point[m3] H) + X)

W40a : [m4, c3, oy, ox] ← load "{weights}" "layer4.0.conv1.weight"
N40a : [stat, m4, …] ← load "{weights}" "layer4.0.bn1.{stat}"
W40b : [m4′, m4, ky, kx] ← load "{weights}" "layer4.0.conv2.weight"
N40b : [stat, m4, …] ← load "{weights}" "layer4.0.bn2.{stat}"
W40c : [c4, m4, oy, ox] ← load "{weights}" "layer4.0.conv3.weight"
N40c : [stat, c4, …] ← load "{weights}" "layer4.0.bn3.{stat}"
W40s : [c4, c3, oy, ox] ← load "{weights}" "layer4.0.downsample.0.weight"
N40s : [stat, c4, …] ← load "{weights}" "layer4.0.downsample.1.{stat}"
H ← relu N40a bn W40a point[c3] X
H ← relu N40b bn W40b halve[m4,y3,x3,y4,x4] H
X ← relu ((N40c bn W40c point[m4] H) + N40s bn W40s point[c3] X[y3 = 2×⍳[y4], x3 = 2×⍳[x4]])

W41a : [m4, c4, oy, ox] ← load "{weights}" "layer4.1.conv1.weight"
N41a : [stat, m4, …] ← load "{weights}" "layer4.1.bn1.{stat}"
W41b : [m4′, m4, ky, kx] ← load "{weights}" "layer4.1.conv2.weight"
N41b : [stat, m4, …] ← load "{weights}" "layer4.1.bn2.{stat}"
W41c : [c4, m4, oy, ox] ← load "{weights}" "layer4.1.conv3.weight"
N41c : [stat, c4, …] ← load "{weights}" "layer4.1.bn3.{stat}"
H ← relu N41a bn W41a point[c4] X
H ← relu N41b bn W41b same[m4,y4,x4] H
X ← relu ((N41c bn W41c point[m4] H) + X)

W42a : [m4, c4, oy, ox] ← load "{weights}" "layer4.2.conv1.weight"
N42a : [stat, m4, …] ← load "{weights}" "layer4.2.bn1.{stat}"
W42b : [m4′, m4, ky, kx] ← load "{weights}" "layer4.2.conv2.weight"
N42b : [stat, m4, …] ← load "{weights}" "layer4.2.bn2.{stat}"
W42c : [c4, m4, oy, ox] ← load "{weights}" "layer4.2.conv3.weight"
N42c : [stat, c4, …] ← load "{weights}" "layer4.2.bn3.{stat}"
H ← relu N42a bn W42a point[c4] X
H ← relu N42b bn W42b same[m4,y4,x4] H
X ← relu ((N42c bn W42c point[m4] H) + X)

Wf : [class, c4] ← load "{weights}" "fc.weight"
bf : [class, …] ← load "{weights}" "fc.bias"
logits ← bf + (mean[y4,x4] X) +.× Wf
output logits
