⍝ A slice's result may not have the woven axis itself.
X ← ⍳[batch=2]
Y ← {⍵ × X}¨[batch] X   ⍝! batch
