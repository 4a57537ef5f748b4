⍝ A rename does not rename virtual axes, nor leave the old axis virtual.
b : [unit, (unit′)] ← 1 2
Y ← (ρ[unit→unit′] b) + b   ⍝! unit
