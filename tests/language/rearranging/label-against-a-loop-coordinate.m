⍝ A loop's coordinate is whole.
axis G = {step, forget}
Z : [G] ← 10 20
for step = 2 { Y ← Z[G=step] }   ⍝! step
