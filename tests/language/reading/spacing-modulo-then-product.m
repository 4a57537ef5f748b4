⍝ A spaced × after | is refused, since | has its rank.
Y ← 3 | 4 × 2   ⍝! | ×
