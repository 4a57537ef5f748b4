⍝ Loaded data is not known at compile time.
n : [] ← load "data/scalar.npy"
axis batch = ⌈ n   ⍝! batch
