⍝ Attention
⍝ Two matrix products around a softmax. Each query scores every key, and takes a blend of their values.

d ← 2   ⍝ the length of a query, and of a key

axis query = 3     ⍝ $i$ runs over the tokens that ask
axis key = 3       ⍝ $j$ runs over the tokens that answer
axis feature = d   ⍝ $f$ runs along a query or a key
axis value = 2     ⍝ $v$ runs along a value

input Q : [query, feature] ← 2 0  0 2  2 2   ⍝ the queries: what each token looks for
input K : [key, feature] ← 2 1  0 2  1 0     ⍝ the keys: what each token offers
input V : [key, value] ← 1 0  0 1  1 1       ⍝ the values: what each token passes on

σ ← softmax[key]   ⍝ turns one query's scores into weights that sum to 1

S ← (Q +.× ⍉K) ÷ √d   ⍝⍝ the scores: how well each query matches each key
P ← σ S               ⍝⍝ the weights: how much each query attends to each key
A ← P +.× V           ⍝⍝ the result: each query's blend of the values
output A
