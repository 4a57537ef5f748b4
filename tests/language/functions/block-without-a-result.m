⍝ A block needs an expression for its result.
nothing x ← {} ⋄ Y ← nothing 1   ⍝! nothing
