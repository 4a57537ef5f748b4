for k ≤ 5 { x ← k }   ⍝! until
