⍝ The second mask's place comes from the first masked sum, which is younger than what both masks hide.
input x ← 1.0
input now ← 2
P ← x × ⍳[t=64]
Q ← x + ⍳[t]
first ← +/ (⍳[t] ≤ (now > 0)) where (P, 0)
second ← +/ (⍳[t] ≤ (2 + (first > 0))) where (Q, 0)
output first, second
⍝= first [] 1
⍝= second [] 10
