⍝ The coordinate is a value only inside the loop.
for step = 2 { last ← step }
Y ← step   ⍝! step
