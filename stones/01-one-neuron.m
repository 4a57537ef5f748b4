⍝ One neuron
⍝ A line fitted to four points by gradient descent: predict, measure the error, step downhill.

axis sample = 4   ⍝ $i$ runs over the points
axis epoch = 30   ⍝ counts the steps of training

input X : [sample] ← 0 1 2 3           ⍝ where each point lies
input Y : [sample] ← 1.2 2.9 5.1 6.8   ⍝ the height that the line should have there
input η ← 0.1                          ⍝ the learning rate: how far each step goes

W ← 0   ⍝ the weight: the slope of the line
B ← 0   ⍝ the bias: the height of the line at zero

for epoch {
  Ŷ ← B + W×X         ⍝⍝ the prediction for each point
  L ← mean (Y − Ŷ)²   ⍝ the loss: the mean squared error
  (W B) ← (W B) − η × ∇(W B) L
}
output W, B, L
