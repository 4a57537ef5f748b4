⍝ Some of each kind of code that a library has: tiled products, vector mathematics, draws, a loop with its
⍝ derivative, threads, and the routines.
precision f32
axis row = 96, col = 130, out = 70, i = 5, j ≅ i, step = 3
X : [row, col]
label : [row] int

W ← 0.1 × normal[col, out]
for step {
  L ← mean (label crossentropy[out] (tanh (X +.× W)))
  W ← W − 0.5 × ∇W L
}
Order ← ⍋[col] X[row=0]
A ← (6 × (⍳[i] ∘.= ⍳[j])) + uniform[i, j]
Solved ← A solve[i,j] ⍳[i]
output L, W, Order, Solved
