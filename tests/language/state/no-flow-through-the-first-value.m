w ← 2.0
state s ← w×w
G ← ∇w s   ⍝! flows w
