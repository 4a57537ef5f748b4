⍝ A space on either side of a power is refused.
Y ← 2 *3   ⍝! ×
