⍝ An update of state by an array of indices, and a collection along two loops.
axis t = 5, d = 2, n ≤ 3
input c : [n] ← 1 2
state K : [t, d] ← 0.5
state now ← 1
assert (now + ≢[n]) ≤ ≢[t], "full"
K[t = now + ⍳[n]] ← c ∘.× (1 + ⍳[d])
now ← now + ≢[n]
for a = 2 { for b = 3 { if a = b { H[b, a] ← total K } else { H[b, a] ← a × total K² } } }
G ← ∇c total H
output K, now, G
