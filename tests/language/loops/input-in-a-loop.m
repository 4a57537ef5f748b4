⍝ A declaration with no value is an input, which stands only at the top level.
for t = 2 { extra : [t] }   ⍝! extra
