⍝ Running with no data for an input is an error at its declaration.
pixels : [n=2]   ⍝! pixels
Y ← 1
