⍝ A ∇ inside a block, and another through it.
input training ← 1
input X : [i] ← 1 2 3
state W : [i] ← 0.5
Y ← tanh (W × X)
L ← +/ Y²
if training {
  ⍝ only when asked
  W ← W − 0.1 × ∇W L
} else if L > 1 {
  L ← 0
  ⍝ the end
} else {
  L ← −L
}
G ← ∇X L
output W, L, G
