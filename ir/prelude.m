⍝ The prelude: functions that every program can use.
⍝ It has private built-ins: logistic, log1p_exp, class_label and epsilon. Its textbook formulas are made
⍝ safe by the compiler, as a program's own are.

isnan X ← X ≠ X   ⍝ 1 where X is NaN, and 0 elsewhere.
round X ← {
  F ← ⌊X
  is_odd ← F ≠ 2 × ⌊ (0.5 × F)
  (((X − F) > 0.5) ∨ (((X − F) = 0.5) ∧ is_odd)) where (⌈X, F)
}   ⍝ The nearest whole number, or the even one of two.
Y atan2 X ← {
  ⍝ The ratio is at most 1 in size, so no derivative overflows. A reciprocal shows the sign of a zero.
  is_steep ← (|Y) > |X
  ratio ← (is_steep where (−X, Y)) ÷ (is_steep where (Y, X))
  is_left ← (X + ÷X) < 0
  turn ← is_steep where (0.5 × π, is_left where (π, 0))
  ⍝ 0÷0 and ∞÷∞ have the slopes 0 and ±1.
  slope ← ((isnan ratio) ∧ ((|Y) = |X)) where (is_left where (−×Y, ×Y), ratio)
  (atan slope) + (((Y + ÷Y) < 0) where (−turn, turn))
}   ⍝ The angle of the point (X, Y), from −π to π.

sigmoid X ← logistic X   ⍝ The logistic function, 1 ÷ (1 + *−X).
relu X ← 0 ⌈ X   ⍝ X where it is positive, and 0 elsewhere.
silu X ← X × logistic X   ⍝ X times its sigmoid.
softplus X ← log1p_exp X   ⍝ A smooth relu, ⍟ (1 + *X).
gelu X ← 0.5 × X × (1 + erf (X × √0.5))   ⍝ X times the chance that a standard normal number is below it.
gelu_tanh X ← X × logistic ((√ 8÷π) × (X + 0.044715 × X × X²))   ⍝ GPT-2's approximation of gelu.

mean[a] X ← (+/[a] X) ÷ ≢[a]   ⍝ The average over the axes.
variance[a] X ← mean[a] (X − mean[a] X)²   ⍝ The mean squared distance from the mean.
norm[a] X ← {
  ⍝ Squares of extreme numbers would overflow or vanish. Three quarters of the exponent is enough to take
  ⍝ away, and leaves the gradient's steps in range too.
  M ← detach ⌈/[a] |X
  is_extreme ← ((0 < M) ∧ M < 1e¯12) ∨ (1e12 < M) ∧ M < ∞
  scale ← is_extreme where ((√M) × √√M, 1)
  S ← +/[a] (X ÷ scale)²
  scale × (S = 0) where (0, √S)
}   ⍝ The Euclidean length over the axes, with gradient 0 at 0.
sort[a] X ← X[a = ⍋[a] X]   ⍝ The elements in rising order along the axis.
median[a] X ← {
  S ← sort[a] X
  W ← 0.5 × ((⍳[a] = ⌊ (≢[a] − 1)÷2) + (⍳[a] = ⌊ ≢[a]÷2))
  +/[a] ((W > 0) ∨ isnan S) where (W × S, 0)
}   ⍝ The mean of the middle two along the axis, or NaN if there is one.
logsumexp[a] Z ← ⍟ +/[a] *Z   ⍝ The log of the sum of exponentials: a smooth maximum.

softmax[a] Z ← (*Z) ÷ +/[a] *Z   ⍝ Turns scores into probabilities that sum to 1 over the axes.
logsoftmax[a] Z ← ⍟ softmax[a] Z   ⍝ The log of the softmax.
ε layernorm[a] X ← {
  C ← X − mean[a] X
  C ÷ √ ((epsilon ε) + mean[a] C²)
}   ⍝ Shifts and scales to mean 0 and variance 1 over the axes, with ε added to the variance.
layernorm[a] X ← {
  C ← X − mean[a] X
  C ÷ √ (1e¯5 + mean[a] C²)
}   ⍝ Shifts and scales to mean 0 and variance 1 over the axes.
ε rmsnorm[a] X ← X ÷ √ ((epsilon ε) + mean[a] X²)   ⍝ Scales to a mean square of 1 over the axes, with ε added to it.
rmsnorm[a] X ← X ÷ √ (1e¯5 + mean[a] X²)   ⍝ Scales to a mean square of 1 over the axes.
categorical[a] Z ← {
  C ← +\[a] softmax[a] Z
  T ← ⌈/[a] C
  argmax[a] (C > T × uniform T)
}   ⍝ A coordinate, drawn with the probabilities of the softmax.

label crossentropy[a] Z ← −(logsoftmax[a] Z)[a = class_label[a] label]   ⍝ Minus the log-probability that the scores give the label.
p drop X ← ((uniform X) ≥ p) where (X ÷ (1 − p), 0)   ⍝ Zeroes each element with probability p, and scales up the rest.
p dropout X ← p drop X   ⍝ Drops elements while training, and is refused in an evaluation.

adam_start Θ ← {
  zeros ← 0 where (Θ, 0.0)
  (m: zeros, v: zeros, t: 0)
}   ⍝ The state of Adam before its first step.
η adam (Θ G S) ← {
  t ← S.t + 1
  m ← (0.9 × S.m) + (1 − 0.9) × G
  v ← (0.999 × S.v) + (1 − 0.999) × G²
  M̂ ← m ÷ (1 − 0.9 pow t)
  V̂ ← v ÷ (1 − 0.999 pow t)
  (Θ − η × M̂ ÷ (1e¯8 + √V̂), (m: m, v: v, t: t))
}   ⍝ One step of Kingma and Ba's Adam: the new weights and the new state.
(η λ) adamw (Θ G S) ← η adam (Θ × (1 − η × λ), G, S)   ⍝ One step of Adam, after the weights have decayed by η × λ.
c clip_norm G ← G × (1 ⌊ (c ÷ (1e¯6 + √ total G²)))   ⍝ Scales G down, if need be, so that all its leaves together have the length c.
