axis t ≤ 8
input X : [t] ← load "x5.npy"
Y : [t] ← load "x5.npy"   ⍝! t x5.npy default
