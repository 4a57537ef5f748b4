⍝ π is a value like any other, so a loop can carry it and a derivative can take it.
G ← ∇π π²
for t = 2 { π ← 2 × π }
output G, π
⍝= G [] 6.28318530718
⍝= π [] 12.5663706144
