axis t ≤ 8
axis t ≤ 8
input X : [t] ← 1 2
N ← ≢[t]
⍝= N [] 2
