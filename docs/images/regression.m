⍝ Logistic regression
⍝ Two clouds of points, told apart a batch at a time.
axis point = 256, feature = 2, epoch = 12, batch = 16
axis step = ≢[point] ÷ ≢[batch]
Y ← 2 | ⍳[point]                                    ⍝ the class of each point
X ← normal[point, feature] + Y ∘.× (1+⍳[feature])   ⍝ where it lies
W : [feature] ← 0 ⋄ b ← 0
for epoch {
  for step {
    η ← 0.3 × (1 − (step + epoch×≢[step]) ÷ ≢[epoch, step])
    at ← ⍳[batch] + step×≢[batch]
    P ← σ (b + W +.× X[point=at])
    L ← mean (P − Y[point=at])²   ⍝⍝ the loss on one batch
    (W b) ← (W b) − η × ∇(W b) L
    Rate[epoch, step] ← η
  }
  Accuracy[epoch] ← mean (Y = (0 < (b + W +.× X)))   ⍝ the share that is classed right
}
output W, Accuracy
