⍝ A function's local name is not bound by an outer declaration.
X : [i=2] ← 1
f y ← {
  X ← y
  X
}
Y ← f ⍳[j=3]
⍝= Y [j=3] 0 1 2
