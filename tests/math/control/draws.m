⍝ Draws in blocks and in loops that stop.
W : [i] ← 1 2 3
noisy X ← { if (+/X) > 2 { Y ← X × normal[i] } else { Y ← X × uniform[i] } ⋄ Y }
s ← 0
for t = 3 {
  if t > 0 { h ← tanh (W × normal[i]) ⋄ s ← s + +/ h² } else { s ← s + +/ noisy W }
}
for k ≤ 9 { s ← s × (1 + W[i=0] × uniform 0) } until s > 40
G ← ∇W (s + +/ noisy (W÷9))
output s, G
