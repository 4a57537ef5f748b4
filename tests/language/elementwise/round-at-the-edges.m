⍝ round is exact beside a half and beyond the last fraction, keeps a whole number whole, and is flat.
X : [i] ← 0.49999999999999994 ¯0.49999999999999994 ¯0.5 ¯2.5 3.5 ¯1e¯30 ∞ ¯∞
R ← round X
B : [k] ← 4503599627370497.0 2251799813685248.5 2251799813685249.5
D ← B − round B
input n : [] int ← 9007199254740993
exact ← (round n) − 9007199254740992
x ← 2.7
slope ← ∇x (x × round x)
output R, D, exact, slope
⍝= R [i=8] 0 0 0 -2 4 0 inf -inf
⍝= D [k=3] 0 0.5 -0.5
⍝= exact [] 1
⍝= slope [] 3
