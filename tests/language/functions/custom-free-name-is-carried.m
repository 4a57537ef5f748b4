⍝ The target reaches f through the iteration before.
w ← 2 ⋄ h ← 1
for t = 3 { h ← ({h × ⍵}, {⍺}) custom w }
G ← ∇w h   ⍝! w free
