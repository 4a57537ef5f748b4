⍝ Image normalization
⍝ The rule for features, over a whole image. A channel's mean and spread are stored once and serve every pixel.

axis row = 4                        ⍝ $y$ runs down the image
axis col = 4                        ⍝ $x$ runs across the image
axis channel = {red, green, blue}   ⍝ $c$ runs over the colours of a pixel

input X : [row, col, channel] ← (30 45 60  70  85 100  110 125 140  150 165 180
                                 42 57 72  82  97 112  122 137 152  162 177 192
                                 54 69 84  94 109 124  134 149 164  174 189 204
                                 66 81 96 106 121 136  146 161 176  186 201 216)   ⍝ the image, from 0 to 255
input Μ : [channel, (row), (col)] ← 123 117 104   ⍝ $μ$ the mean of each channel, the same at every pixel
input Σ : [channel, (row), (col)] ← 58 57 57      ⍝ $σ$ the standard deviation of each channel

Z ← (X − Μ) ÷ Σ   ⍝⍝ the image in standard deviations from the mean
output Z
