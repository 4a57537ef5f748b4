⍝ A kernel axis is new to the array.
X : [time=4, tap=2] ← 0
Y ← ⧉[time → place + tap] X   ⍝! tap
