⍝ It may load, and use another's first value.
state X : [i] ← load "../sizes/x5.npy"
state S ← (sum: +/X, calls: 0)
S.calls ← S.calls + 0.5
output S
⍝= S.sum [] 15
⍝= S.calls [] 0.5
