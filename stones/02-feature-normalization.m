⍝ Feature normalization
⍝ Each feature is centred and scaled on its own, so that all of them speak in the same units.

axis feature = 3   ⍝ $i$ runs over the measurements of one example

input X : [feature] ← 120 80 200    ⍝ the raw measurements
input Μ : [feature] ← 123 117 104   ⍝ $μ$ the mean of each feature
input Σ : [feature] ← 58 57 57      ⍝ $σ$ the standard deviation of each feature

Z ← (X − Μ) ÷ Σ   ⍝⍝ how many standard deviations each measurement lies from its mean
output Z
