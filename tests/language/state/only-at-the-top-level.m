for i = 2 { state s ← 0 }   ⍝! state top
