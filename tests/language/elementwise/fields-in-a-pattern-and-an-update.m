⍝ A field can be assigned in a pattern, or updated.
P ← (w: ⍳[i=3], inner: (b: 1))
(P.inner.b c) ← (5, 6)
P.w[i=1] ← 9
output P, c
⍝= P.w [i=3] 0 9 2
⍝= P.inner.b [] 5
⍝= c [] 6
