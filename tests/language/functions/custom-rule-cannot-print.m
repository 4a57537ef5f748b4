δ back (x y) ← { "adjoint {δ}" ⋄ δ }
Y ← (sin, back) custom 2   ⍝! print
