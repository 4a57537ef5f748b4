⍝ Derivatives of digamma keep their digits, to a high order. Each is scaled to about 1.
X : [i] ← 0.001 0.7 2.5 9 1e6
D1 ← ∇X +/ digamma X
D2 ← ∇X +/ D1
D4 ← ∇X +/ ∇X +/ D2
scaled ← (D1 × X, D2 × X², D4 × X pow 4)
E : [k] ← ¯0.5 ¯3 0 ∞
edges ← (lgamma E, digamma E, ∇E +/ digamma E)
output scaled, edges
⍝~ 1e-12
⍝= scaled.0 [i=5] 1000.0016425332 1.98383440968623 1.22589439025059 1.05760813224628 1.00000050000017
⍝= scaled.1 [i=5] -2000.00000239763 -3.15314650835355 -1.4762753227608 -1.11725885485719 -1.0000010000005
⍝= scaled.2 [i=5] -24000.0 -34.7444516996902 -12.2560937307317 -7.45574506145838 -6.00001200001
⍝= edges.0 [k=4] nan nan inf inf
⍝= edges.1 [k=4] nan nan -inf inf
⍝= edges.2 [k=4] nan nan inf 0
