⍝ Wholeness is no bar to a derivative, even a coordinate's.
for t = 3 { G[t] ← ∇t t² }
output G
⍝= G [t=3] 0 2 4
