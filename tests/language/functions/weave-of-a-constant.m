⍝ A weave's result has the axis even if the function ignores its argument.
Y ← {7}¨[p] ⍳[p=2]
⍝= Y [p=2] 7 7
