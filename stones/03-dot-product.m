⍝ Dot product
⍝ One product per pair, and one sum. Training moves the weights until that sum meets its target.

axis i = 5        ⍝ runs over the pairs
axis epoch = 20   ⍝ counts the steps of training

input X : [i] ← 4 ¯2 3 1 8        ⍝ the values to be weighed
input W : [i] ← .5 1.5 ¯1 2 .25   ⍝ the weights, which training adjusts
input T ← 10                      ⍝ the target: what the sum should come to
input η ← 0.002                   ⍝ the learning rate: how far each step goes

for epoch {
  S ← +/ W×X     ⍝⍝ the weighted sum
  L ← (S − T)²   ⍝ the loss: the squared distance from the target
  W ← W − η × ∇W L
}
output W, S, L
