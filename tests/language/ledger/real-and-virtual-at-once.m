⍝ An axis is real or virtual, not both.
b : [unit=2, (unit)] ← 0   ⍝! unit
