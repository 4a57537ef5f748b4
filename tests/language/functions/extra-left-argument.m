⍝ A header with one argument takes no left one.
double x ← 2 × x
Y ← 1 double 2   ⍝! double
