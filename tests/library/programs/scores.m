⍝ Two sizes from the caller and a third that follows one, with bounds that would take hundreds of megabytes.
precision f32
axis batch ≤ 64, t ≤ 1024, key ≅ t, d = 5
X : [batch, t, d]
input Bias : [key, …] ← 0
S ← (X +.×[d] ρ[t→key] X) + Bias
Y : [batch, t, key] ← S + mean[t] S
Sum : [batch] ← +/[t,d] X
output Y, Sum
