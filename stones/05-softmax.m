⍝ Softmax
⍝ Scores become probabilities: exponentiate each, and divide by the sum. As written, it never overflows.

axis class = 5   ⍝ $i$ runs over the choices

input Z : [class] ← 1 2 .5 ¯1 1.5   ⍝ a score for each choice

P ← (*Z) ÷ +/ *Z   ⍝⍝ the probability of each choice; together they make 1
output P
