⍝ A size that must split, one that follows from it, and a default for one size.
axis t ≤ 10, two = 2, t ≅ pair × two
input X : [t] ← 1 2 3 4
Y ← +/[two] ρ[t→pair×two] X
output Y
