⍝ Two tuples need the same field names.
Y ← (gain: 1, bias: 2) + (gain: 1, shift: 2)   ⍝! bias shift
