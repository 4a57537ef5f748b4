⍝ A window in the ledger sizes its position before it is used, and its offset may be a known value.
pad ← 1
axis k = 3, t = 2
window t → y + k − pad
Ones : [y] ← 1
Y ← Ones +.× 0 ⧉[k] 1+⍳[t]
⍝= Y [k=3] 1 3 2
