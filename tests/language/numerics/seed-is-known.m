⍝ A seed is a whole number that is known at compile time.
seed 0.5   ⍝! seed
