"""Dictionary entries: headwords, their forms, and their translations in citation form."""
