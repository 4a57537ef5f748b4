⍝ State that is updated in place, with first values that draw and that use one another.
axis t = 6, d = 2, n ≤ 4
chunk : [n, d]
index : [] int
state K : [t, d] ← 0 − 1
state S ← (now: 0, noise: uniform[d])
state twice ← 2 × S.noise
assert (S.now + ≢[n]) ≤ ≢[t], "the cache is full"
K[t = S.now + ⍳[n]] ← chunk
S ← (now: S.now + ≢[n], noise: S.noise)
row ← K[t=index]
output row
