⍝ An index does not count from the end.
Y ← ⍳[col=3][col=¯1]   ⍝! col
