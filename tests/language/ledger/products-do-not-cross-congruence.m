⍝ A product belongs to the axis that it was declared for.
axis gate = 2, unit = 3, fused ≅ gate × unit, other ≅ fused
Y ← ρ[other→gate×unit] ⍳[other]   ⍝! other
