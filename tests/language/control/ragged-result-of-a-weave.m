⍝ The slices would have different lengths.
count x ← { for k ≤ 9 { x ← 2×x } until x > 9 ⋄ ⍳[j=≢[k]] }
Y ← count¨[i] (1 + 4×⍳[i=2])   ⍝! weave j
