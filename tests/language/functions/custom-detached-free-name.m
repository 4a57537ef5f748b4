⍝ A scale that is detached needs no adjoint.
W : [i] ← 0.3 ¯2 0.8
s ← detach ((⌈/ |W) ÷ 4)
Q ← ({s × ⌊ (0.5 + ⍵÷s)}, {⍺}) custom W
G ← ∇W +/ Q²
output Q, G
⍝= Q [i=3] 0.5 -2 1
⍝= G [i=3] 1 -4 2
