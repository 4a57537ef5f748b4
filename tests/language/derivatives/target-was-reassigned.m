⍝ The error says so if the target was reassigned since.
weight ← 2
L ← weight²
weight ← 3
G ← ∇weight L   ⍝! weight reassigned
