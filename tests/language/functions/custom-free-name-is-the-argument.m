⍝ A free name is refused even if the argument holds the same value.
w ← 2
G ← ∇w (({w × ⍵}, {⍺}) custom w)   ⍝! w free
