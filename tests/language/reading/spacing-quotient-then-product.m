⍝ A spaced × after ÷ is refused, since ÷ has its rank.
Y ← 8 ÷ 2 × 2   ⍝! ÷ ×
