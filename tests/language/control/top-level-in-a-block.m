if 0 { input d ← 1 }   ⍝! input top
