⍝ A derivative is not known at compile time.
x ← 2
axis batch = ∇x x²   ⍝! batch
