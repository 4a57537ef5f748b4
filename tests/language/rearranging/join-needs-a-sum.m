⍝ join follows the ledger.
axis joined = 4
Y ← join[joined] (⍳[a=2], ⍳[b=2])   ⍝! joined
