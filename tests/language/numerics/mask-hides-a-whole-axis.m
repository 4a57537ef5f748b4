⍝ The mask ends at run time, before the axis starts.
input now : [] int ← ¯1
X ← sin ⍳[t=100]
M ← ⍳[t] ≤ now
A ← (softmax M where (X, ¯∞)) +.× X
B ← +/ M where (X, 0)
G ← +/ |∇X A
output A, B, G
⍝= A [] 0
⍝= B [] 0
⍝= G [] 0
