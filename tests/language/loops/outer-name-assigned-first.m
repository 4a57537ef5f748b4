⍝ In a function's loop, an outer name that is assigned before it is read is a new local, of any type.
W ← 1
f x ← {
  for t = 2 { W ← x + ⍳[i=2] ⋄ x ← +/W }
  W
}
Y ← f 1
⍝= Y [i=2] 3 4
