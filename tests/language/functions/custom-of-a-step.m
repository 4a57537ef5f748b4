⍝ A spiking neuron: the value is whole, and the rule gives it a slope all the same.
δ surrogate (v s) ← δ ÷ (1 + |v)²
spike v ← ({⍵ > 0}, surrogate) custom v
V : [i] ← ¯1 0 3
S ← spike V
J ← ∂V S
each ← {∇⍵ (2 × spike ⍵)}¨[i] V
output S, J, each
⍝= S [i=3] 0 0 1
⍝= J [i=3,i′=3] 0.25 0 0 0 1 0 0 0 0.0625
⍝= each [i=3] 0.5 2 0.125
