⍝ Only the loop's end gives its axis a size.
for k ≤ 5 { x ← +/ ⍳[k=3] } until x > 1   ⍝! k coordinate
