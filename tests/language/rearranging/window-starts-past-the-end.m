⍝ No window may start past the end of its source, even with a fill.
axis tap = 2, place = 5
Y ← 0 ⧉[time → place + tap] ⍳[time=4]   ⍝! place
