⍝ Names and comments that C could not take as they stand.
axis kernel-y = 2
η : []             ⍝ ends a comment */ and opens one /* and has a trigraph ??/
β₁ : []            ⍝ ends in a backslash \
float : [kernel-y]
EOF : [] int
X : [kernel-y]
X ← X + float × η × β₁ × EOF
P ← (w: X, b: η)
output X, P
