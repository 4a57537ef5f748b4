⍝ A graph network
⍝ It finds the communities of a random graph from noisy features and a few labels, by averaging over neighbours.

axis node = 2000, edge = 30000, class = 4, feature = 16, unit = 32, step = 100

Community ← ≢[class] | ⍳[node]
From ← ⌊ (≢[node] × uniform[edge])
⍝ Nine edges in ten stay within a community.
Hop ← ((uniform[edge]) < 0.9) where (≢[class] × ⌊ (≢[node] × uniform[edge]), ⌊ (≢[node] × uniform[edge]))
To ← ≢[node] | (From + Hop)
X ← normal[node, feature] + 0.3 × normal[class, feature][class=Community]
Known ← ⍳[node] < ≢[node]÷10   ⍝ the nodes whose labels it may see

Degree : [node, …] ← 1 + +/[edge → node=To] 1
spread H ← (H + +/[edge → node=To] H[node=From]) ÷ Degree
Θ classify X ← (spread relu ((spread X) +.× Θ.W1)) +.× Θ.W2

Θ ← (W1: 0.3 × normal[feature, unit], W2: 0.3 × normal[unit, class])
S ← adam_start Θ
for step {
  L ← (+/ Known × (Community crossentropy[class] Θ classify X)) ÷ +/ Known
  (Θ S) ← (0.01, 0.1) adamw (Θ, ∇Θ L, S)
}

Guess ← argmax[class] Θ classify X
accuracy ← (+/ (~Known) × (Guess = Community)) ÷ +/ ~Known
Confusion ← +/[node → class=Community, class′=Guess] ~Known
output accuracy, Confusion
