Y ← uniform[n=4]
