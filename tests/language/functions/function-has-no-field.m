P ← (act: relu, w: 1)   ⍝! field function
