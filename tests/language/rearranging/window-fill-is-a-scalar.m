⍝ The fill is a scalar.
axis tap = 2
Y ← ⍳[other=2] ⧉[time → time + tap] ⍳[time=4]   ⍝! other
