⍝ The solved part of a sum has at least one coordinate.
axis joined = 2, first = 2
axis joined ≅ first + rest   ⍝! rest
