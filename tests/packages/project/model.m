use "the gain.m"
X : [batch]
Y ← gain × +/ X
