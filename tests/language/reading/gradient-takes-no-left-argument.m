⍝ η ∇W L is no product.
W ← 1 ⋄ η ← 2
Y ← η ∇W W²   ⍝! ×
