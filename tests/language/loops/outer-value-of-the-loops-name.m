⍝ A function's loop may take the name of an outer value.
t ← 100
f x ← {
  for t = 3 { x ← x + t }
  x
}
Y ← t + f 0
⍝= Y [] 103
