⍝ Only the chosen block's rule counts, in each slice.
f x ← {
  y ← x
  if x > 0 { y ← ({⍵}, {7}) custom x }
  3 × y
}
X : [i] ← ¯1 2
G ← ∇X +/ f¨[i] X
⍝= G [i=2] 3 7
