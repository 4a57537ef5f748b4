⍝ A Gaussian process
⍝ It fits its length scale, amplitude and noise by the marginal likelihood, and then predicts with error bars.

axis n = 200, m = 9, step = 150

X ← 6 × uniform[n]
Y ← (sin (2×X)) + 0.1 × normal[n]
New ← 6 × ⍳[m] ÷ (≢[m] − 1)   ⍝ where to predict

Θ kernel (A B) ← (*Θ.amplitude) × *(−0.5 × ((A ∘.− B) ÷ *Θ.length)²)
covariance Θ ← (Θ kernel (X, ρ[n→n′] X)) + (*Θ.noise)² × (⍳[n] ∘.= ⍳[n′])

Θ ← (length: 0, amplitude: 0, noise: 0)   ⍝ their logarithms
S ← adam_start Θ
for step {
  K ← covariance Θ
  L ← 0.5 × ((logdet[n,n′] K) + (ρ[n→n′] Y) +.× (K solve[n,n′] Y))
  (Θ S) ← 0.1 adam (Θ, ∇Θ L, S)
}

Cross ← Θ kernel (X, New)
Weights ← ρ[n′→n] ((covariance Θ) solve[n,n′] Cross)
Mean ← Weights +.× Y
Deviation ← √ ((*Θ.amplitude) − Weights +.×[n] Cross)
noise ← *Θ.noise
output New, Mean, Deviation, noise
