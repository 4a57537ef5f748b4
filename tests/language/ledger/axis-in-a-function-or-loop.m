⍝ axis writes the one ledger wherever it stands.
f x ← {
  axis inner = 3
  x
}
A ← (f 1) + f 2
for t = 2 { axis looped = 4 }
Y ← A + ≢[inner, looped]
⍝= Y [] 15
