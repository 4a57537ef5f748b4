⍝ A NaN is best, for argmax and argmin alike.
X ← (1 ∞ 0 0) × (1 1 ∞ ∞)
Y ← (argmax X, argmin X)
⍝= Y.0 [] 2
⍝= Y.1 [] 2
