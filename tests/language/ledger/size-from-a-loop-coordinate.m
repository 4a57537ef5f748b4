⍝ A loop's coordinate is not known at compile time.
for t = 2 { axis batch = 1 + t }   ⍝! batch
