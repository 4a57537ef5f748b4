⍝ A field keeps its type when it is assigned.
P ← (gain: 1, bias: 2)
P.gain ← ⍳[unit=2]   ⍝! gain unit
