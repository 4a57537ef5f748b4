⍝ A name that enters a loop whole but turns real is not whole, so the label wins.
axis G = {i, f}
Z : [G] ← 10 20
f ← 0
for t = 2 { f ← 0.5 × Z[G=f] }
output f
⍝= f [] 10
