⍝ An input is real unless it is declared int, so it does not overflow.
input big ← 4000000000
Y ← big × big
⍝= Y [] 1.6e19
