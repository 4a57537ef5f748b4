f x ← { axis t ≤ 8 ⋄ x }
Y ← f 1   ⍝! top
