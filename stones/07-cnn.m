⍝ CNN triple sum
⍝ A convolution's three nested sums are one reduction over the image's windows. The kernel learns to find an edge.

Q ← 1    ⍝ the number of input channels
Mw ← 3   ⍝ $M_w$ the height of the kernel
Nw ← 3   ⍝ $N_w$ the width of the kernel

axis filter = 1      ⍝ $r$ picks the output map, and the kernel that makes it
axis channel = Q     ⍝ $q$ runs over the input channels
axis kernel-y = Mw   ⍝ $u$ steps down the kernel
axis kernel-x = Nw   ⍝ $v$ steps across the kernel
axis row = 6         ⍝ runs down the image
axis col = 6         ⍝ runs across the image
axis y = 4           ⍝ the row of a window's top left corner
axis x = 4           ⍝ the column of a window's top left corner
axis epoch = 16      ⍝ counts the steps of training
window row → y + kernel-y, col → x + kernel-x

input X : [channel, row, col] ← (0  0  0  1   1   1
                                 .1 .1 .1 1.1 1.1 1.1
                                 .2 .2 .2 1.2 1.2 1.2
                                 .3 .3 .3 1.3 1.3 1.3
                                 .4 .4 .4 1.4 1.4 1.4
                                 .5 .5 .5 1.5 1.5 1.5)   ⍝ the image: dark on the left, bright on the right
input T : [filter, y, x] ← (0 ¯3 ¯3 0
                            0 ¯3 ¯3 0
                            0 ¯3 ¯3 0
                            0 ¯3 ¯3 0)   ⍝ the target: a map that responds only at the edge
input η ← 0.1                            ⍝ the learning rate: how far each step goes

W : [filter, channel, kernel-y, kernel-x] ← 0   ⍝ the kernel, which training adjusts

for epoch {
  Y ← +/[channel,kernel-y,kernel-x] W × ⧉[Mw,Nw] X   ⍝⍝ the output map: the kernel's response at every window
  L ← mean[filter,y,x] (Y − T)²                      ⍝ the loss: the mean squared error
  W ← W − η × ∇W L
}
output W, Y, L
