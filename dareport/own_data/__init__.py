"""Documents and tables as a user's own data: `dareport.Examples`, `adapt` and `compare`.

`examples` holds them, `documents` and `tables` are their adapted classifiers, and `kinds` tells
`lib.compare` how to treat them.
"""
