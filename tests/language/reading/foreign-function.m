⍝ A name from NumPy gets M's own spelling, not the nearest name.
Y ← log 2   ⍝! log ⍟
