⍝ atan2 has C's values at zeros and infinities, and slopes where the squares would overflow or vanish.
input z ← 0.0
axis i = 13
Y ← stack[i] (z, −z, z, −z, ∞, ¯∞, ∞, 1, ¯1, 1, −z, z÷z, 0)
X ← stack[i] (z, z, −z, −z, ∞, ¯∞, 1, ¯∞, ∞, 0, ¯1, 1, z÷z)
A ← Y atan2 X
S : [k] ← 1e¯200 1 1e200
(V U) ← (3×S, 4×S)
G ← S × ∇(V U) +/ V atan2 U
w ← z
origin ← ∇(z w) z atan2 w
whole ← 1 atan2 ¯1
output A, G, origin, whole
⍝= A [i=13] 0 -0 3.141592653589793 -3.141592653589793 0.7853981633974483 -2.356194490192345 1.5707963267948966 3.141592653589793 -0 1.5707963267948966 -3.141592653589793 nan nan
⍝= G.0 [k=3] 0.16 0.16 0.16
⍝= G.1 [k=3] -0.12 -0.12 -0.12
⍝= origin.0 [] 0
⍝= origin.1 [] 0
⍝= whole [] 2.356194490192345
