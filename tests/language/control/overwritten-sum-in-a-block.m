⍝ In the backward pass, an update overwrites all of a sum, whose nest shares its loops with other work.
axis a = 1, t = 23, o = 2
input c ← 1
input n : [] int ← 0
X : [t, a] ← sin ⍳[t]
V ← softplus X
Y ← tanh (V ∘.× (1 + ⍳[o]))
if c {
  U ← V
  U[a=n] ← 1
  Y ← (0.5 × Y) + 0.4 × tanh (Y ∘.+ sin U)
}
G ← +/[…] ∇X +/[…] sin Y
⍝= G [] 4.70322907383
