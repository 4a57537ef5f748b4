⍝ The last position has its size from the first source, before either window is used.
axis n = 9, k = 3
window n → p + k, p → 2q + k
places ← ⍳[q]
output places
⍝= places [q=3] 0 1 2
