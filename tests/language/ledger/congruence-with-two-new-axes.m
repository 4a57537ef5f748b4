⍝ In a ≅ at most one axis may be new.
axis fused = 6
axis fused ≅ gate × unit   ⍝! gate unit
