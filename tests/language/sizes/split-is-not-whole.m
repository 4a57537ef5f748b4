axis t ≤ 8, h = 2, t ≅ h × d   ⍝! d whole t=3
input X : [t] ← 1 2 3
