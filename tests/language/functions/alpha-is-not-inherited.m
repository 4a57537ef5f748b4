⍝ An inner {…} has arguments of its own.
Y ← 1 {{⍺ + ⍵} ⍵} 2   ⍝! ⍺
