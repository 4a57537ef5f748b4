⍝ A hyphen joins an axis's name only before a letter, and an index is no place for an axis's name.
axis kernel-y = 3
X : [kernel-y] ← 5 6 7
n ← 3 ⋄ m ← 2
A ← X[kernel-y=n-1] ⋄ B ← X[kernel-y=n-m]
for kernel-y { H[kernel-y] ← 2 × X[kernel-y] }
output A, B, H
⍝= A [] 7
⍝= B [] 6
⍝= H [kernel-y=3] 10 12 14
