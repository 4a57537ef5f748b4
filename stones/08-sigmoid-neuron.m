⍝ Sigmoid neuron
⍝ The first neuron with its output squashed between 0 and 1, so that it can answer yes or no. The gradient passes through σ.

axis sample = 4   ⍝ $i$ runs over the examples
axis epoch = 40   ⍝ counts the steps of training

input X : [sample] ← ¯1.5 ¯0.5 0.5 1.5   ⍝ the measurement of each example
input Y : [sample] ← 0 0 1 1             ⍝ the right answers: 0 for no, 1 for yes
input η ← 2                              ⍝ the learning rate: how far each step goes

W ← 0   ⍝ the weight: how sharply no turns to yes
B ← 0   ⍝ the bias: it shifts the place of that turn

for epoch {
  Ŷ ← σ B + W×X       ⍝⍝ the predicted probability of a yes
  L ← mean (Y − Ŷ)²   ⍝ the loss: the mean squared error
  (W B) ← (W B) − η × ∇(W B) L
}
output W, B, L
