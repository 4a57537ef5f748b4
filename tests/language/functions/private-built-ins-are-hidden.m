⍝ The prelude's own built-ins have no names in a program.
Y ← logistic 0   ⍝! logistic
