⍝ Conditions that are known at compile time, among others that are not.
mode ← 2
input c ← 1
X : [i] ← 1 2 3
if mode = 1 {
  Y ← X   ⍝ plain {
} else if mode = 2 {
  ⍝ squared
  Y ← X²
  if mode > 0 { Z ← ∇X (+/ Y × Y) }
} else {
  Y ← −X
}
if mode = 0 { Y ← 0 } else if c { Y ← Y × Z } else if mode = 2 { Y ← 2 × Y }
if mode = 7 { Y ← 1 }
G ← ∇X +/ Y
output Y, G
